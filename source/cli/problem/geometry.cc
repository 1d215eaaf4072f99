#include "problem/geometry.h"

#include <fmt/format.h>

#include "text.h"

namespace sumac::cli {
namespace {

template <int dim>
Mesh<dim> make_shape(const MeshInput& input, MPI_Comm comm) {
  if (input.shape == MeshInput::ball) return Mesh<dim>::ball({}, 1, 4, comm);
  Point<dim> lower{};
  Point<dim> upper{};
  std::array<int, dim> cells{};
  for (int d = 0; d < dim; ++d) {
    lower[d] = input.lower ? input.lower->values[d] : 0;
    upper[d] = input.upper ? input.upper->values[d] : 1;
    cells[d] = input.cells ? static_cast<int>(input.cells->values[d]) : 1;
  }
  return Mesh<dim>::box(lower, upper, cells, {}, comm);
}

AnyMesh make_cells(const MeshInput& input, MPI_Comm comm) {
  const std::string path = input.source.path();
  try {
    if (input.shape == MeshInput::from_file) return read_mesh(path, input.simplices, comm);
    return input.dim == 2 ? AnyMesh(make_shape<2>(input, comm))
                          : AnyMesh(make_shape<3>(input, comm));
  } catch (const InputError& error) {
    input.source.refuse(error.what());
  }
}

template <int dim>
void make_periodic(Mesh<dim>& mesh, const Section& side) {
  const Setting& setting = side.require("partner");
  const std::string group = resolve_group(side, side.name, mesh);
  const std::string partner = resolve_group(side, setting.value, mesh);
  try {
    mesh.make_periodic(group, partner);
  } catch (const InputError& error) {
    setting.refuse(error.what());
  }
}

/// The name itself if it is in the list, or else the only one that is the same in another case.
std::optional<std::string> name_like(const std::string& name,
                                     const std::vector<std::string>& names) {
  std::vector<std::string> alike;
  for (const std::string& other : names) {
    if (other == name) return name;
    if (lower_case(plain(other)) == lower_case(plain(name))) alike.push_back(other);
  }
  if (alike.size() != 1) return {};
  return alike[0];
}

}  // namespace

AnyMesh make_mesh(const MeshInput& input, MPI_Comm comm) {
  AnyMesh any = make_cells(input, comm);
  for (const Section& side : input.periodic_sides)
    std::visit([&](auto& mesh) { make_periodic(mesh, side); }, any);
  return any;
}

template <int dim>
std::string resolve_group(const Section& section, const std::string& name, const Mesh<dim>& mesh) {
  const bool is_material = section.kind == "material";
  for (const MeshGroup& group : is_material ? mesh.material_groups() : mesh.boundary_groups())
    if ((!name.empty() && group.name == name) || (group.tag && std::to_string(*group.tag) == name))
      return name;
  auto names = is_material ? mesh.material_names() : mesh.boundary_names();
  if (const auto found = name_like(name, names)) return *found;
  const auto node_groups = is_material ? std::vector<std::string>() : mesh.node_group_names();
  if (const auto found = name_like(name, node_groups)) {
    if (const Setting& type = section.require("type"); lower_case(type.value) != "dirichlet")
      type.refuse(fmt::format(
          "\"{}\" is a group of points, curves or inner faces, and so no part of the boundary. It "
          "takes only \"type = dirichlet\".",
          *found));
    return *found;
  }
  names.insert(names.end(), node_groups.begin(), node_groups.end());
  section.refuse(
      fmt::format("The mesh has no {} group \"{}\". {}", section.kind, name, suggest(name, names)));
}

template std::string resolve_group(const Section&, const std::string&, const Mesh<2>&);
template std::string resolve_group(const Section&, const std::string&, const Mesh<3>&);

Variables variables_at(int dim, const double* point, double time, double u) {
  return {point[0], point[1], dim == 3 ? point[2] : 0, time, u};
}

}  // namespace sumac::cli
