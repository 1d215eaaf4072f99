#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "commands.h"
#include "problem/geometry.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const detail::MeshState& state, const std::vector<std::string>& notes) {
  const detail::MeshArrays& mesh = *state.arrays();
  const detail::Forest& forest = state.forest();
  const auto entry = [&](const auto& group, double measure) {
    return Json{
        {"tag", group.tag}, {"name", group.name}, {"measure", mpi::sum(forest.comm, measure)}};
  };

  std::map<int, double> volumes;
  HostQuadrature in_cells(mesh, mesh.mapping_degree + 1);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
    in_cells.on_cell(cell,
                     [&](const double*, double JxW) { volumes[mesh.materials[cell]] += JxW; });
  double volume = 0;
  for (const auto& [tag, part] : volumes) volume += part;
  Json materials = Json::array();
  for (const detail::Group& group : forest.roots->materials) {
    double measure = 0;
    for (const int label : group.labels) measure += volumes[label];
    materials.push_back(entry(group, measure));
  }

  // The area of a bent face is no polynomial, and takes more points.
  HostQuadrature on_faces(mesh, 8);
  Json boundaries = Json::array();
  for (const detail::BoundaryGroup& group : mesh.boundary_groups) {
    double measure = 0;
    for (const LocalIndex face : group.faces)
      on_faces.on_face(face, [&](const double*, double JxW) { measure += JxW; });
    boundaries.push_back(entry(group, measure));
  }
  return {{"dim", mesh.dim},
          {"n_cells", forest.n_global_cells},
          {"volume", mpi::sum(forest.comm, volume)},
          {"boundaries", boundaries},
          {"materials", materials},
          {"notes", notes}};
}

void print(const Json& mesh) {
  fmt::print("{} cells in {}D, of volume {:.10g}.\n", mesh["n_cells"].get<std::int64_t>(),
             mesh["dim"].get<int>(), mesh["volume"].get<double>());
  for (const Json& note : mesh["notes"]) fmt::print("Note: {}\n", note.get<std::string>());
  fmt::print("\n{:<9} {:>6} {:>16}  name\n", "kind", "tag", "measure");
  for (const auto& [key, kind] : {std::pair{"boundaries", "boundary"}, {"materials", "material"}})
    for (const Json& group : mesh[key])
      fmt::print("{:<9} {:>6} {:>16.10g}  {}\n", kind, group["tag"].get<int>(),
                 group["measure"].get<double>(), group["name"].get<std::string>());
}

}  // namespace

void describe_mesh(const std::string& path, bool as_json) {
  const Json description =
      std::visit([](const auto& mesh) { return describe(mesh.state(), mesh.notes()); },
                 read_mesh(path, MPI_COMM_WORLD));
  if (mpi::rank(MPI_COMM_WORLD) != 0) return;
  if (as_json)
    fmt::print("{}\n", description.dump(2, ' ', false, Json::error_handler_t::replace));
  else
    print(description);
}

}  // namespace sumac::cli
