#include "mesh/inp/element_kind.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>

namespace sumac::detail::reader::inp {

namespace {

/// Names that start with one of `prefixes`, go on with the number of nodes, and may end in letters
/// for the integration rule or the physics.
struct Series {
  ElementKind::Family family;
  int dim;
  std::vector<std::string_view> prefixes;
};

const Series all_series[] = {
    {ElementKind::continuum, 3, {"C3D", "DC3D", "DCC3D", "AC3D", "EC3D", "EMC3D", "FC3D", "Q3D"}},
    {ElementKind::continuum, 3, {"SC", "CSS"}},  // Shells with the nodes of a solid.
    {ElementKind::continuum, 2, {"CPS", "CPE", "CPEG", "DC2D", "DCC2D", "AC2D", "EMC2D"}},
    {ElementKind::axisymmetric, 2, {"CAX", "CGAX", "DCAX", "DCCAX", "ACAX"}},
    {ElementKind::shell, 2, {"S", "DS", "STRI", "M3D", "SFM3D", "R3D"}},
    {ElementKind::beam, 1, {"T2D", "T3D", "DC1D", "DCC1D", "R2D", "RB2D", "RB3D", "RAX"}}};

/// Types whose digits are not the number of nodes, each with a regular type of its geometry.
const std::map<std::string, std::string> irregular_names = {
    {"STRI35", "S3"},   {"STRI65", "S6"},   {"B21", "T2D2"},    {"B22", "T2D3"},
    {"B23", "T2D2"},    {"B31", "T3D2"},    {"B32", "T3D3"},    {"B33", "T3D2"},
    {"SAX1", "T2D2"},   {"SAX2", "T2D3"},   {"PIPE21", "T2D2"}, {"PIPE22", "T2D3"},
    {"PIPE31", "T3D2"}, {"PIPE32", "T3D3"}, {"C3D15V", "C3D18"}};

constexpr std::string_view discrete_prefixes[] = {"MASS", "ROTARYI", "HEATCAP", "SPRING", "DASHPOT",
                                                  "CONN", "JOINT",   "GAP",     "DGAP",   "DCOUP"};

/// Gmsh's number for each element type, by dimension and number of nodes.
const std::map<std::pair<int, int>, int> gmsh_codes = {
    {{1, 2}, 1},   {{1, 3}, 8},   {{2, 3}, 2}, {{2, 6}, 9},   {{2, 4}, 3},
    {{2, 8}, 16},  {{2, 9}, 10},  {{3, 4}, 4}, {{3, 10}, 11}, {{3, 6}, 6},
    {{3, 15}, 18}, {{3, 18}, 13}, {{3, 8}, 5}, {{3, 20}, 17}, {{3, 27}, 12}};

/// Where Abaqus lists each node, for the shapes that it numbers differently from Gmsh. An element
/// with fewer nodes takes the start of the list.
const std::map<std::string_view, std::vector<int>> abaqus_positions = {
    {"tetrahedron", {0, 1, 2, 3, 4, 5, 6, 7, 9, 8}},
    {"prism", {0, 1, 2, 3, 4, 5, 6, 8, 12, 7, 13, 14, 9, 11, 10, 15, 17, 16}},
    {"hexahedron", {0,  1,  2,  3,  4,  5,  6,  7,  8,  11, 16, 9,  17, 10,
                    18, 19, 12, 15, 13, 14, 21, 23, 26, 24, 25, 22, 20}}};

/// The vertices of the sides S1, S2 and so on, counted from 1 as in the manual of Abaqus.
const std::map<std::string_view, std::vector<std::string_view>> abaqus_sides = {
    {"point", {}},
    {"line", {}},
    {"triangle", {"12", "23", "31"}},
    {"quadrilateral", {"12", "23", "34", "41"}},
    {"tetrahedron", {"123", "142", "243", "341"}},
    {"prism", {"123", "465", "1452", "2563", "3641"}},
    {"hexahedron", {"1234", "5876", "1562", "2673", "3784", "4851"}}};

ElementKind in_gmsh_order(ElementKind::Family family, int code) {
  ElementKind kind{family, find_element_type(code), {}};
  kind.positions.resize(kind.type->n_nodes);
  std::iota(kind.positions.begin(), kind.positions.end(), 0);
  return kind;
}

std::optional<ElementKind> make_kind(const Series& series, int n_nodes) {
  const auto code = gmsh_codes.find({series.dim, n_nodes});
  if (code == gmsh_codes.end()) return std::nullopt;
  ElementKind kind = in_gmsh_order(series.family, code->second);
  if (series.dim == 1 && n_nodes == 3) kind.positions = {0, 2, 1};
  if (series.dim == 3)
    std::copy_n(abaqus_positions.at(kind.type->shape.name).begin(), n_nodes,
                kind.positions.begin());
  return kind;
}

}  // namespace

Mask ElementKind::side(int number) const {
  const auto& sides = abaqus_sides.at(type->shape.name);
  Mask part = 0;
  if (number >= 1 && number <= static_cast<int>(sides.size()))
    for (const char vertex : sides[number - 1]) part |= type->shape.vertices[vertex - '1'];
  return part;
}

std::optional<ElementKind> find_element_kind(const std::string& name) {
  const auto has_prefix = [&](std::string_view prefix) { return name.rfind(prefix, 0) == 0; };
  // D is the element of a fluid network in CalculiX.
  if (name == "D" ||
      std::any_of(std::begin(discrete_prefixes), std::end(discrete_prefixes), has_prefix))
    return ElementKind{ElementKind::discrete, find_element_type(15), {}};
  for (const auto& [irregular, regular] : irregular_names)
    if (has_prefix(irregular)) return find_element_kind(regular);
  for (const Series& series : all_series)
    for (const std::string_view prefix : series.prefixes) {
      if (!has_prefix(prefix)) continue;
      const std::string rest = name.substr(prefix.size(), 3);
      const std::string digits = rest.substr(0, rest.find_first_not_of("0123456789"));
      if (!digits.empty()) return make_kind(series, std::stoi(digits));
    }
  return std::nullopt;
}

const ElementKind& gmsh_prism() {
  static const ElementKind kind = in_gmsh_order(ElementKind::continuum, 13);
  return kind;
}

}  // namespace sumac::detail::reader::inp
