#include "sumac/mesh/mesh.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "../base/exchange.h"
#include "bounds.h"
#include "mesh_measures.h"
#include "mesh_state.h"
#include "shapes.h"
#include "sumac/base/error.h"
#include "sumac/mesh/any_mesh.h"
#include "tensor_grid.h"

namespace sumac {
namespace {

using detail::max_mapping_degree;

void check_mapping_degree(int degree) {
  if (degree < 1 || degree > max_mapping_degree)
    throw InputError(fmt::format("The mapping degree is {}, and must be from 1 to {}.", degree,
                                 max_mapping_degree));
}

/// One rank makes all roots, and multigrid cannot merge them. So a large box is made by refining
/// a smaller one, where the numbers allow. Returns how many refinements that takes.
int halve_cell_counts(int dim, std::array<int, 3>& n_cells) {
  constexpr double few_roots = 1024;
  const auto is_even = [](int n) { return n % 2 == 0; };
  int times = 0;
  for (; 1.0 * n_cells[0] * n_cells[1] * n_cells[2] > few_roots &&
         std::all_of(n_cells.begin(), n_cells.begin() + dim, is_even);
       ++times)
    for (int d = 0; d < dim; ++d) n_cells[d] /= 2;
  return times;
}

std::vector<MeshGroup> tags_and_names(const std::vector<detail::Group>& groups) {
  std::vector<MeshGroup> list;
  list.reserve(groups.size());
  for (const detail::Group& group : groups)
    list.push_back(
        {group.tag == detail::no_tag ? std::nullopt : std::optional(group.tag), group.name});
  return list;
}

}  // namespace

using detail::resized;

template <int dim>
Mesh<dim> Mesh<dim>::box(const Point<dim>& lower, const Point<dim>& upper,
                         const std::array<int, dim>& n_cells, const std::array<bool, dim>& periodic,
                         MPI_Comm comm) {
  std::array<int, 3> counts{1, 1, 1};
  std::vector<detail::PeriodicPair> pairs;
  double n_total = 1;
  for (int d = 0; d < dim; ++d) {
    if (!(lower[d] < upper[d]) || !std::isfinite(upper[d] - lower[d]))
      throw InputError(fmt::format("A box needs finite corners with lower < upper, not {} and {}.",
                                   detail::describe_point(dim, lower.entries),
                                   detail::describe_point(dim, upper.entries)));
    if (n_cells[d] < 1)
      throw InputError(fmt::format("A box needs at least one cell in each direction, not {}.",
                                   fmt::join(n_cells, " x ")));
    n_total *= counts[d] = n_cells[d];
    if (periodic[d])
      pairs.push_back({detail::box_side_name(2 * d), detail::box_side_name(2 * d + 1)});
  }
  detail::check_cell_count(n_total, comm);
  const int times = halve_cell_counts(dim, counts);
  if (std::ldexp(n_total, -dim * times) > detail::max_cells_per_rank)
    throw InputError(fmt::format(
        "A box of {} cells is too large for the rank that makes it. Take counts that can be halved "
        "more often, or refine a coarser box.",
        fmt::join(n_cells, " x ")));
  detail::CoarseMesh cells;
  if (mpi::rank(comm) == 0)
    cells = detail::box_cells(dim, resized<3>(lower), resized<3>(upper), counts);
  Mesh mesh(detail::make_mesh_state(std::move(cells), comm, pairs));
  mesh.refine(times);
  return mesh;
}

template <int dim>
Mesh<dim> Mesh<dim>::cube(MPI_Comm comm) {
  std::array<int, dim> n_cells{};
  n_cells.fill(1);
  return box({}, resized<dim>(Point<3>{1, 1, 1}), n_cells, {}, comm);
}

template <int dim>
Mesh<dim> Mesh<dim>::ball(const Point<dim>& center, double radius, int mapping_degree,
                          MPI_Comm comm) {
  if (!(radius > 0) || !std::isfinite(radius))
    throw InputError(fmt::format("A ball needs a positive radius, not {}.", radius));
  check_mapping_degree(mapping_degree);
  const detail::MeshMapping mapping{mapping_degree, detail::BallMap{resized<3>(center), radius}};
  return Mesh(detail::make_mesh_state(detail::nested_cubes(dim), comm)->reshaped(mapping));
}

template <int dim>
Mesh<dim> Mesh<dim>::read(const std::string& path, MPI_Comm comm) {
  return read(path, Simplices::split, comm);
}

template <int dim>
Mesh<dim> Mesh<dim>::read(const std::string& path, Simplices simplices, MPI_Comm comm) {
  detail::CoarseMesh mesh = detail::read_coarse_mesh(path, comm, simplices);
  if (mesh.dim != dim)
    throw InputError(fmt::format("{0} holds a {1}D mesh, and was read as {2}D. Use Mesh<{1}>.",
                                 path, mesh.dim, dim));
  return Mesh(detail::make_mesh_state(std::move(mesh), comm));
}

AnyMesh read_mesh(const std::string& path, Simplices simplices, MPI_Comm comm) {
  detail::CoarseMesh mesh = detail::read_coarse_mesh(path, comm, simplices);
  const int dim = mesh.dim;
  const auto state = detail::make_mesh_state(std::move(mesh), comm);
  return dim == 2 ? AnyMesh(Mesh<2>(state)) : AnyMesh(Mesh<3>(state));
}

template <int dim>
void Mesh<dim>::make_periodic(const std::string& group, const std::string& partner) {
  state_ = state_->made_periodic({group, partner});
}

template <int dim>
void Mesh<dim>::add_boundary_group(const std::string& name,
                                   const std::function<bool(const Point<dim>&)>& is_selected) {
  state_ = state_->with_group(detail::GroupKind::boundary, name,
                              detail::predicate_in_space(is_selected));
}

template <int dim>
void Mesh<dim>::add_material(const std::string& name,
                             const std::function<bool(const Point<dim>&)>& is_selected) {
  state_ = state_->with_group(detail::GroupKind::material, name,
                              detail::predicate_in_space(is_selected));
}

template <int dim>
void Mesh<dim>::add_node_group(const std::string& name,
                               const std::function<bool(const Point<dim>&)>& is_selected) {
  state_ =
      state_->with_group(detail::GroupKind::nodes, name, detail::predicate_in_space(is_selected));
}

template <int dim>
void Mesh<dim>::refine(int times) {
  if (times < 0) throw InputError(fmt::format("A mesh cannot be refined {} times.", times));
  if (times > 0) state_ = state_->refined(times);
}

template <int dim>
void Mesh<dim>::refine_where(const std::function<bool(const Point<dim>&)>& is_selected) {
  state_->own_forest().require_local_refinement();
  state_->require_maps();
  std::vector<Mark> marks;
  mpi::fail_together(communicator(), [&] {
    for (const detail::CellKey& key : state_->forest().keys)
      marks.push_back(is_selected(resized<dim>(state_->point(key, {0.5, 0.5, 0.5}))) ? Mark::refine
                                                                                     : Mark::keep);
  });
  adapt(marks);
}

template <int dim>
void Mesh<dim>::adapt(const std::vector<Mark>& marks) {
  state_ = state_->adapted(marks);
}

template <int dim>
void Mesh<dim>::transform(std::function<Point<dim>(const Point<dim>&)> map, int mapping_degree) {
  check_mapping_degree(mapping_degree);
  state_ = state_->transformed(detail::map_in_space(std::move(map)), mapping_degree);
}

template <int dim>
bool Mesh<dim>::has_simplices() const {
  return state_->forest().family == detail::CellFamily::simplex;
}

template <int dim>
bool Mesh<dim>::has_cartesian_cells() const {
  return mpi::max(communicator(), detail::has_cartesian_cell(*arrays()) ? 1 : 0) > 0;
}

template <int dim>
int Mesh<dim>::mapping_degree() const {
  return state_->mapping_degree();
}

template <int dim>
BoundingBox<dim> Mesh<dim>::bounding_box() const {
  const detail::Bounds bounds(*arrays(), communicator());
  return {resized<dim>(bounds.lower), resized<dim>(bounds.upper)};
}

template <int dim>
EdgeLengths Mesh<dim>::edge_lengths() const {
  return detail::measure_edges(*arrays(), communicator());
}

template <int dim>
MeshMeasures Mesh<dim>::measures() const {
  return detail::measure_groups(*arrays(), state_->groups(detail::GroupKind::material),
                                communicator());
}

template <int dim>
GlobalIndex Mesh<dim>::n_cells() const {
  return state_->forest().n_global_cells;
}

template <int dim>
GlobalIndex Mesh<dim>::n_coarse_cells() const {
  return state_->forest().is_users_triangulation ? n_cells() : state_->forest().roots->n_roots;
}

template <int dim>
GlobalIndex Mesh<dim>::n_faces(const BoundaryGroups& groups) const {
  const std::size_t count = arrays()->faces_in(groups.names(), groups.excluded()).size();
  return mpi::sum(communicator(), static_cast<GlobalIndex>(count));
}

template <int dim>
std::size_t Mesh<dim>::n_local_cells() const {
  return state_->forest().keys.size();
}

template <int dim>
std::string Mesh<dim>::cell_id(std::size_t local_cell) const {
  if (local_cell >= n_local_cells())
    throw UsageError(
        fmt::format("There is no cell {}: this rank has {}.", local_cell, n_local_cells()));
  const detail::CellKey& key = state_->forest().keys[local_cell];
  std::string id = fmt::format("{}:", state_->forest().root_of(key.tree));
  for (int level = 1; level <= key.level; ++level)
    id += std::to_string(key.child_number(dim, level));
  return id;
}

template <int dim>
MPI_Comm Mesh<dim>::communicator() const {
  return state_->forest().comm;
}

template <int dim>
std::vector<std::string> Mesh<dim>::boundary_names() const {
  return names_of(state_->groups(detail::GroupKind::boundary));
}

template <int dim>
std::vector<std::string> Mesh<dim>::material_names() const {
  return names_of(state_->groups(detail::GroupKind::material));
}

template <int dim>
std::vector<std::string> Mesh<dim>::node_group_names() const {
  const auto boundaries = state_->groups(detail::GroupKind::boundary);
  std::vector<std::string> names;
  for (const std::string& name : names_of(state_->groups(detail::GroupKind::nodes)))
    if (!has_group(boundaries, name)) names.push_back(name);
  return names;
}

template <int dim>
std::vector<MeshGroup> Mesh<dim>::boundary_groups() const {
  return tags_and_names(state_->groups(detail::GroupKind::boundary));
}

template <int dim>
std::vector<MeshGroup> Mesh<dim>::material_groups() const {
  return tags_and_names(state_->groups(detail::GroupKind::material));
}

template <int dim>
std::vector<int> Mesh<dim>::material_tags() const {
  const detail::RootSummary& roots = *state_->forest().roots;
  if (!state_->forest().is_users_triangulation)
    return state_->added_groups().material_labels(roots);
  // A user's triangulation has a group for each of its material ids.
  std::vector<int> tags;
  for (const detail::Group& group : roots.materials)
    tags.insert(tags.end(), group.labels.begin(), group.labels.end());
  detail::sort_unique(tags);
  return tags;
}

template <int dim>
std::vector<int> Mesh<dim>::material_tags(const std::string& name) const {
  std::vector<int> tags;
  const auto materials = state_->groups(detail::GroupKind::material);
  for (const auto* group : find_groups(materials, name, "material"))
    tags.insert(tags.end(), group->labels.begin(), group->labels.end());
  detail::sort_unique(tags);
  return tags;
}

template <int dim>
int Mesh<dim>::material_tag(const std::string& name) const {
  const auto tags = material_tags(name);
  if (tags.size() > 1)
    throw UsageError(
        fmt::format("The cells of the material \"{}\" have the tags {}. Use material_tags.", name,
                    fmt::join(tags, ", ")));
  return tags.front();
}

template <int dim>
const std::vector<std::string>& Mesh<dim>::notes() const {
  return state_->forest().roots->notes;
}

template <int dim>
std::shared_ptr<const detail::MeshArrays> Mesh<dim>::arrays() const {
  return state_->arrays();
}

template class Mesh<2>;
template class Mesh<3>;

}  // namespace sumac
