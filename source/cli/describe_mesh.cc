#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "commands.h"
#include "sumac/base/mpi.h"
#include "sumac/mesh/any_mesh.h"

namespace sumac::cli {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const std::vector<MeshGroup>& groups, const std::vector<double>& measures) {
  Json list = Json::array();
  for (std::size_t i = 0; i < groups.size(); ++i)
    list.push_back(
        {{"tag", groups[i].tag.value_or(0)}, {"name", groups[i].name}, {"measure", measures[i]}});
  return list;
}

template <int dim>
Json describe(const Mesh<dim>& mesh) {
  const MeshMeasures measures = mesh.measures();
  Json node_groups = Json::array();
  for (const std::string& name : mesh.node_group_names()) node_groups.push_back({{"name", name}});
  return {{"dim", dim},
          {"n_cells", mesh.n_cells()},
          {"volume", measures.volume},
          {"boundaries", describe(mesh.boundary_groups(), measures.boundaries)},
          {"materials", describe(mesh.material_groups(), measures.materials)},
          {"node_groups", node_groups},
          {"notes", mesh.notes()}};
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
  for (const Json& group : mesh["node_groups"])
    fmt::print("{:<33}  {}\n", "nodes", group["name"].get<std::string>());
}

}  // namespace

void describe_mesh(const std::string& path, Simplices simplices, bool as_json) {
  const Json description =
      std::visit([](const auto& mesh) { return describe(mesh); }, read_mesh(path, simplices));
  if (mpi::rank(MPI_COMM_WORLD) != 0) return;
  if (as_json)
    fmt::print("{}\n", description.dump(2, ' ', false, Json::error_handler_t::replace));
  else
    print(description);
}

}  // namespace sumac::cli
