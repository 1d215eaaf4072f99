#include "mesh_state.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "../base/exchange.h"
#include "../base/shared_file.h"
#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// Whether a node of the given child lies on any of the parts that `Forest::hanging_parts` names.
bool is_on_part(int dim, const Point<3>& xi, int child, int parts) {
  int on_outer_side = 0;
  for (int d = 0; d < dim; ++d)
    if (xi[d] == (child >> d & 1)) on_outer_side |= 1 << d;
  for (int normals = 1; normals < 1 << dim; ++normals)
    if ((parts >> normals & 1) != 0 && (normals & ~on_outer_side) == 0) return true;
  return false;
}

void refuse_inverted_cells(const MeshArrays& mesh) {
  const int dim = mesh.dim;
  const std::size_t cell_size = power(mesh.mapping_degree + 1, dim) * dim;
  GridEvaluator geometry(dim, mesh.mapping_degree, dim, element_nodes(mesh.mapping_degree));
  std::vector<Matrix<double, 3>> jacobians;
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const double* nodes = &mesh.geometry_nodes[cell * cell_size];
    compute_jacobians(dim, geometry, nodes, jacobians);
    for (std::size_t i = 0; i < jacobians.size(); ++i) {
      const double volume = determinant(jacobians[i]);
      if (volume > 0 && std::isfinite(volume)) continue;
      GridEvaluator center(dim, mesh.mapping_degree, dim, std::vector{0.5});
      throw InputError(fmt::format(
          "The cell around {} is inverted or degenerate: its Jacobian is {:.3g} at {}. Check the "
          "mesh and its transformations, or refine it.",
          describe_point(dim, center.values(nodes).data()), volume,
          describe_point(dim, nodes + i * dim)));
    }
  }
}

std::uint64_t fingerprint_of(const MeshArrays& mesh) {
  std::uint64_t hash = hash_in(mesh.dim, mesh.boundary_faces.size());
  for (const double x : mesh.geometry_nodes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &x, sizeof bits);
    hash = hash_in(hash, bits);
  }
  return hash;
}

void check_level(int dim, double level) {
  if (level > deepest_level(dim))
    throw InputError(fmt::format("A coarse cell can be refined at most {} times in {}D.",
                                 deepest_level(dim), dim));
}

}  // namespace

void check_cell_count(double n_cells, MPI_Comm comm) {
  // deal.II numbers the edges of all levels, and their children, with 31 bits.
  constexpr int max_per_rank = 1 << 27;
  if (n_cells / mpi::size(comm) > max_per_rank)
    throw InputError(
        fmt::format("The mesh would have {:.3g} cells, and a rank can hold {}. Use more ranks.",
                    n_cells, max_per_rank));
}

CoarseMesh read_coarse_mesh(const std::string& path, MPI_Comm comm) {
  const std::string contents = read_on_root(path, comm);
  CoarseMesh mesh;
  mpi::fail_together(comm, [&] { mesh = parse_msh(contents, path); });
  return mesh;
}

std::shared_ptr<const MeshState> make_mesh_state(CoarseMesh mesh, MPI_Comm comm,
                                                 std::vector<PeriodicPair> pairs) {
  const auto roots = std::make_shared<const RootMesh>(std::move(mesh), std::move(pairs));
  return std::make_shared<MeshState>(Forest::plant(roots, comm),
                                     Shape{{}, roots->geometry_degree()});
}

MeshState::MeshState(std::shared_ptr<const Forest> forest, int degree,
                     std::vector<double> geometry_nodes)
    : MeshState(std::move(forest), {{}, degree}) {
  set_arrays(std::move(geometry_nodes));
}

void MeshState::require_own_forest() const {
  if (forest_->is_borrowed)
    throw UsageError(
        "sumac cannot change a mesh that came from deal.II. Change the triangulation, and call "
        "from_dealii again.");
}

std::shared_ptr<const MeshState> MeshState::refined(int times) const {
  require_own_forest();
  check_level(forest_->dimension, static_cast<double>(forest_->max_level) + times);
  check_cell_count(std::ldexp(forest_->n_global_cells, forest_->dimension * times), forest_->comm);
  return std::make_shared<MeshState>(forest_->refined(times), shape_);
}

std::shared_ptr<const MeshState> MeshState::adapted(const std::vector<Mark>& marks) const {
  require_own_forest();
  mpi::fail_together(forest_->comm, [&] {
    if (marks.size() != forest_->keys.size())
      throw UsageError(fmt::format("Got {} marks for this rank's {} cells.", marks.size(),
                                   forest_->keys.size()));
    for (std::size_t cell = 0; cell < marks.size(); ++cell)
      if (marks[cell] == Mark::refine)
        check_level(forest_->dimension, forest_->keys[cell].level + 1);
  });
  return std::make_shared<MeshState>(forest_->adapted(marks), shape_);
}

std::shared_ptr<const MeshState> MeshState::transformed(const Shape& further) const {
  require_own_forest();
  Shape shape{shape_.maps, std::max(shape_.degree, further.degree)};
  shape.maps.insert(shape.maps.end(), further.maps.begin(), further.maps.end());
  return std::make_shared<MeshState>(forest_, std::move(shape));
}

std::shared_ptr<const MeshState> MeshState::made_periodic(const PeriodicPair& pair) const {
  require_own_forest();
  if (forest_->min_level < forest_->max_level)
    throw UsageError("Call make_periodic before refining the mesh locally.");
  const RootMesh& roots = *forest_->roots;
  // This refuses a group that is periodic already, since that is no boundary.
  for (const std::string& group : {pair.group, pair.partner}) roots.boundary_labels(group);
  auto pairs = roots.periodic_pairs;
  pairs.push_back(pair);
  const auto joined = make_mesh_state(roots.source, forest_->comm, pairs)->transformed(shape_);
  return forest_->max_level > 0 ? joined->refined(forest_->max_level) : joined;
}

const std::shared_ptr<const MeshState>& MeshState::coarser() const {
  if (coarser_ || forest_->is_borrowed || forest_->max_level == 0) return coarser_;
  const auto merged = adapted(std::vector(forest_->keys.size(), Mark::coarsen));
  try {
    merged->arrays();
  } catch (const InputError&) {
    return coarser_;  // Cells this large cannot follow the maps.
  }
  return coarser_ = merged;
}

void MeshState::append_points(const CellKey& cell, const std::vector<Point<3>>& reference_points,
                              std::vector<double>& coordinates) const {
  const int dim = forest_->dimension;
  const auto position = cell.position(dim);
  const double size = std::ldexp(1.0, -cell.level);
  for (Point<3> xi : reference_points) {
    for (int d = 0; d < dim; ++d) xi[d] = (position[d] + xi[d]) * size;
    Point<3> x = forest_->roots->point(forest_->root_of_tree[cell.tree], xi);
    for (const auto& map : shape_.maps) x = map(x);
    for (int d = 0; d < dim; ++d) coordinates.push_back(x[d]);
  }
}

Point<3> MeshState::point(const CellKey& cell, const Point<3>& xi) const {
  std::vector<double> x;
  append_points(cell, {xi}, x);
  x.resize(3);
  return {x[0], x[1], x[2]};
}

// Where a cell meets a coarser one it must follow that cell's polynomial, and not the maps, or gaps
// would open. There its own parent has the same polynomial.
std::vector<double> MeshState::geometry_nodes(
    const std::vector<std::uint8_t>& hanging_parts) const {
  const int dim = forest_->dimension;
  const auto reference_nodes = grid_points(dim, element_nodes(shape_.degree));
  const std::size_t cell_size = reference_nodes.size() * dim;
  auto from_parent = child_evaluators(dim, shape_.degree, dim);
  std::vector<double> nodes;
  std::vector<double> parent_nodes;
  nodes.reserve(forest_->keys.size() * cell_size);
  for (std::size_t cell = 0; cell < forest_->keys.size(); ++cell) {
    const CellKey& key = forest_->keys[cell];
    append_points(key, reference_nodes, nodes);
    if (hanging_parts[cell] == 0) continue;

    parent_nodes.clear();
    append_points(key.parent(dim), reference_nodes, parent_nodes);
    const int child = key.child_number(dim, key.level);
    const auto& inherited = from_parent[child].values(parent_nodes.data());
    for (std::size_t i = 0; i < reference_nodes.size(); ++i)
      if (is_on_part(dim, reference_nodes[i], child, hanging_parts[cell]))
        std::copy_n(&inherited[i * dim], dim, &nodes[cell * cell_size + i * dim]);
  }
  return nodes;
}

const std::shared_ptr<const MeshArrays>& MeshState::arrays() const {
  if (arrays_) return arrays_;
  std::vector<double> nodes;
  mpi::fail_together(forest_->comm, [&] {
    nodes = geometry_nodes(shape_.maps.empty() ? std::vector<std::uint8_t>(forest_->keys.size())
                                               : forest_->hanging_parts());
  });
  set_arrays(std::move(nodes));
  return arrays_;
}

void MeshState::set_arrays(std::vector<double> geometry_nodes) const {
  auto mesh = std::make_shared<MeshArrays>();
  mesh->dim = forest_->dimension;
  mesh->mapping_degree = shape_.degree;
  mesh->n_cells = forest_->keys.size();
  mesh->geometry_nodes = std::move(geometry_nodes);
  mesh->materials = forest_->materials;
  mesh->boundary_faces = forest_->boundary_faces;
  for (const auto& [tag, name, labels] : forest_->roots->boundaries) {
    auto& faces = mesh->boundary_groups.emplace_back(BoundaryGroup{tag, name, {}}).faces;
    for (LocalIndex face = 0; face < mesh->boundary_faces.size(); ++face)
      if (std::binary_search(labels.begin(), labels.end(), forest_->boundary_labels[face]))
        faces.push_back(face);
  }
  mesh->fingerprint = fingerprint_of(*mesh);
  mpi::fail_together(forest_->comm, [&] { refuse_inverted_cells(*mesh); });
  arrays_ = std::move(mesh);
}

std::vector<LocalIndex> MeshArrays::faces_in(const std::vector<std::string>& groups) const {
  std::vector<LocalIndex> faces(groups.empty() ? boundary_faces.size() : 0);
  std::iota(faces.begin(), faces.end(), 0);
  for (const std::string& name : groups)
    for (const BoundaryGroup* group : find_groups(boundary_groups, name, "boundary group"))
      faces.insert(faces.end(), group->faces.begin(), group->faces.end());
  sort_unique(faces);
  return faces;
}

}  // namespace sumac::detail
