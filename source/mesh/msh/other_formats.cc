#include "mesh/msh/other_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>

namespace sumac::detail::reader::msh {

std::string advise_on_other_format(const SourceFile& source) {
  using namespace std::string_view_literals;
  using Texts = std::initializer_list<std::string_view>;
  const auto starts_with = [&](Texts starts) {
    return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) {
      return source.contents.substr(0, start.size()) == start;
    });
  };
  const auto mentions = [&](std::string_view word) {
    return source.contents.substr(0, 1000).find(word) != std::string_view::npos;
  };
  const std::string extension = std::filesystem::path(source.name).extension();
  const auto is_named = [&](Texts extensions) {
    return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
  };

  if (starts_with({"\x1F\x8B"}))
    return R"(The file is compressed with gzip. Unpack it with "gzip -d < FILE > NEW".)";
  if (starts_with({"PK\3\4", "BZh", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD"}))
    return "The file is compressed with zip, bzip2, xz or zstd. Unpack it.";
  if (starts_with({"\xFF\xFE", "\xFE\xFF", "$\0M\0"sv, "\0$\0M"sv, "\0*\0"sv}))
    return fmt::format(
        R"(The file is UTF-16 text. Save it as UTF-8, or convert it with "iconv -f {} -t UTF-8 )"
        R"(FILE > NEW".)",
        starts_with({"$"})      ? "UTF-16LE"
        : starts_with({"\0"sv}) ? "UTF-16BE"
                                : "UTF-16");

  const std::string cause =
      "This is neither a Gmsh mesh in MSH 2.2 or 4.1, which starts with $MeshFormat, nor an Abaqus "
      "file, which starts with a keyword such as *HEADING. ";
  if (is_named({".inp"}) && mentions("*"))
    return cause + "Start the lines before that with **, to make them comments.";
  // Gmsh writes more formats than it reads, and tells them apart by their extensions.
  const bool is_medit = is_named({".mesh"}) && mentions("MeshVersionFormatted");
  const bool is_old_vtk = is_named({".vtk"}) && mentions("UNSTRUCTURED_GRID") &&
                          !starts_with({"# vtk DataFile Version 5"});
  if (starts_with({"$NOD"}) || is_named({".unv", ".bdf", ".nas"}) || is_medit || is_old_vtk)
    return cause + R"(Convert it with "gmsh FILE -save -o NEW.msh", which may lose groups.)";
  if (is_named({".geo", ".step", ".stp", ".brep"}))
    return cause + R"(Mesh this geometry with "gmsh -3 FILE -o NEW.msh".)";
  return cause + R"(Export the mesh as one of those from the program that made it, or mesh its )"
                 R"(geometry with "gmsh -3 FILE.geo".)";
}

std::string advise_on_element_type(int code) {
  const auto is_among = [&](std::initializer_list<int> codes) {
    return std::find(codes.begin(), codes.end(), code) != codes.end();
  };
  if (is_among({7, 14, 19, 118, 119, 120, 125, 126, 127}))
    return "The mesh has pyramids, which cannot be split into hexahedra. Gmsh puts them where "
           "quadrilaterals meet tetrahedra: remove Recombine there, or extrude the whole volume.";
  if (is_among({20, 22, 24, 39, 40, 41, 137, 32, 33, 111, 112, 113, 99, 100, 101}))
    return fmt::format(
        "Element type {} is incomplete: it has no nodes inside its faces. sumac reads such "
        "elements only at second order. Mesh again with Mesh.SecondOrderIncomplete = 0.",
        code);
  return fmt::format(
      "Element type {} is not supported. sumac reads elements of first to fifth order: set "
      "Mesh.ElementOrder to 5 or less.",
      code);
}

}  // namespace sumac::detail::reader::msh
