#include "mesh_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <numeric>

#include "../base/exchange.h"
#include "../base/shared_file.h"
#include "cell_geometry.h"
#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

std::uint64_t fingerprint_of(const MeshArrays& mesh) {
  // Summing separate hashes avoids one long chain of dependent multiplications.
  std::uint64_t hash = hash_in(mesh.dim, mesh.boundary_faces.size());
  for (std::size_t i = 0; i < mesh.geometry_nodes.size(); ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &mesh.geometry_nodes[i], sizeof bits);
    hash += hash_in(hash_in(0, i), bits);
  }
  return hash;
}

void check_level(int dim, double level) {
  if (level > deepest_level(dim))
    throw InputError(fmt::format("A coarse cell can be refined at most {} times in {}D.",
                                 deepest_level(dim), dim));
}

/// Whether an edge from the first corner of a cell spans only some thousand floating-point numbers.
bool is_near_rounding(const ReferenceCell& cell, int degree, const double* nodes) {
  const int dim = cell.dim;
  constexpr double resolution = 1e-12;
  for (int d = 0; d < dim; ++d) {
    const double* end = nodes + cell.vertex_node(degree, cell.axis_vertex(d)) * dim;
    double length = 0;
    double size = 0;
    for (int e = 0; e < dim; ++e) {
      length = std::max(length, std::abs(end[e] - nodes[e]));
      size = std::max(size, std::abs(nodes[e]));
    }
    if (length < resolution * size) return true;
  }
  return false;
}

/// Reads a file that an Abaqus file includes. Refuses a device or a pipe, which might never end.
std::string read_included_file(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored))
    throw InputError(fmt::format("Cannot read {}: It is no regular file.", path));
  return read_file(path);
}

}  // namespace

void check_cell_count(double n_cells, MPI_Comm comm) {
  if (n_cells / mpi::size(comm) > max_cells_per_rank)
    throw InputError(
        fmt::format("The mesh would have {:.3g} cells, and a rank can hold {}. Use more ranks.",
                    n_cells, max_cells_per_rank));
}

CoarseMesh read_coarse_mesh(const std::string& path, MPI_Comm comm, Simplices simplices) {
  const LogEvent event("read mesh");
  CoarseMesh mesh;
  mpi::fail_together(comm, [&] {
    if (mpi::rank(comm) != 0) return;
    const std::string contents = read_file(path);
    mesh = is_inp(contents) ? parse_inp(contents, path, read_included_file, simplices)
                            : parse_msh(contents, path, simplices);
  });
  mesh.dim = from_root(comm, mesh.dim);
  return mesh;
}

std::shared_ptr<const MeshState> make_mesh_state(CoarseMesh mesh, MPI_Comm comm,
                                                 std::vector<PeriodicPair> pairs) {
  const auto roots = std::make_shared<const RootSummary>(std::move(mesh), std::move(pairs), comm);
  return std::make_shared<MeshState>(make_conforming_forest(roots, comm),
                                     MeshMapping{roots->geometry_degree});
}

MeshState::MeshState(std::shared_ptr<const Forest> forest, int degree,
                     std::vector<double> geometry_nodes)
    : MeshState(std::move(forest), MeshMapping{degree}) {
  set_arrays(std::move(geometry_nodes));
}

const RootedForest& MeshState::own_forest() const {
  if (forest_->is_users_triangulation)
    throw UsageError(
        "sumac cannot change a mesh that came from deal.II. Change the triangulation, and call "
        "from_dealii again.");
  return static_cast<const RootedForest&>(*forest_);
}

void MeshState::require_maps() const {
  if (mapping_.samples)
    throw UsageError(
        "This mesh was transformed before it was saved, and was loaded without the transform. To "
        "refine it, move it or make it periodic, pass that transform to Checkpoint::mesh.");
}

std::shared_ptr<const MeshState> MeshState::refined(int times) const {
  const RootedForest& forest = own_forest();
  require_maps();
  const LogEvent event("refine");
  check_level(forest_->dimension, static_cast<double>(forest_->max_level) + times);
  check_cell_count(std::ldexp(forest_->n_global_cells, forest_->dimension * times), forest_->comm);
  return std::make_shared<MeshState>(forest.refined(times), mapping_, added_groups_);
}

std::shared_ptr<const MeshState> MeshState::adapted(const std::vector<Mark>& marks) const {
  const RootedForest& forest = own_forest();
  const LogEvent event("adapt");
  mpi::fail_together(forest_->comm, [&] {
    if (marks.size() != forest_->keys.size())
      throw UsageError(fmt::format("Got {} marks for this rank's {} cells.", marks.size(),
                                   forest_->keys.size()));
    for (std::size_t cell = 0; cell < marks.size(); ++cell) {
      if (marks[cell] != Mark::refine) continue;
      require_maps();
      check_level(forest_->dimension, forest_->keys[cell].level + 1);
    }
  });
  return std::make_shared<MeshState>(forest.adapted(added_groups_.protect(forest, marks)), mapping_,
                                     added_groups_);
}

std::shared_ptr<const MeshState> MeshState::transformed(MeshMapping::Map map, int degree) const {
  require_maps();
  MeshMapping mapping = mapping_;
  mapping.degree = std::max(mapping.degree, degree);
  mapping.maps.push_back(std::move(map));
  return reshaped(std::move(mapping));
}

std::shared_ptr<const MeshState> MeshState::reshaped(MeshMapping mapping) const {
  own_forest();
  return std::make_shared<MeshState>(forest_, std::move(mapping), added_groups_);
}

std::shared_ptr<const MeshState> MeshState::made_periodic(const PeriodicPair& pair) const {
  own_forest();
  require_maps();
  if (forest_->min_level < forest_->max_level)
    throw UsageError("Call make_periodic before refining the mesh locally.");
  // Periodic sides may rotate the roots, and added groups store their members in the roots' axes.
  if (!added_groups_.empty())
    throw UsageError(
        "Call make_periodic before adding groups to the mesh. It joins the groups of a file, or "
        "the sides of a box.");
  const RootSummary& roots = *forest_->roots;
  // This refuses a group that is periodic already, since that is no boundary.
  for (const std::string& group : {pair.group, pair.partner})
    find_groups(roots.boundaries, group, "boundary group");
  auto pairs = roots.whole ? roots.whole->periodic_pairs : std::vector<PeriodicPair>();
  pairs.push_back(pair);
  const auto joined =
      make_mesh_state(roots.whole ? roots.whole->source : CoarseMesh(), forest_->comm, pairs)
          ->reshaped(mapping_);
  return forest_->max_level > 0 ? joined->refined(forest_->max_level) : joined;
}

std::shared_ptr<const MeshState> MeshState::with_group(GroupKind kind, const std::string& name,
                                                       const PointPredicate& is_selected) const {
  AddedGroups groups = added_groups_;
  const RootedForest& forest = own_forest();
  const MeshArrays* sampled = mapping_.samples ? arrays().get() : nullptr;
  const auto points = [&](const std::vector<CellKey>& cells, const Point<3>& xi) {
    return sampled ? interpolated_points(forest, *sampled, cells, xi)
                   : points_in_cells(forest, mapping_, cells, xi);
  };
  groups.add(forest, points, kind, name, is_selected);
  return std::make_shared<MeshState>(forest_, mapping_, std::move(groups));
}

const std::shared_ptr<const MeshState>& MeshState::coarser() const {
  if (coarser_ || forest_->is_users_triangulation || forest_->max_level == 0) return coarser_;
  const auto merged = adapted(std::vector(forest_->keys.size(), Mark::coarsen));
  // Added groups may need all the cells that are left.
  if (merged->forest().n_global_cells == forest_->n_global_cells) return coarser_;
  try {
    merged->arrays();
  } catch (const InputError&) {
    return coarser_;  // Cells this large cannot follow the maps.
  }
  return coarser_ = merged;
}

std::vector<bool> MeshState::finest_cells() const {
  const MeshArrays& mesh = *arrays();
  const std::size_t cell_size = mesh.nodes_per_cell() * mesh.dim;
  std::vector<bool> is_finest(mesh.n_cells);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
    is_finest[cell] =
        forest_->keys[cell].level >= deepest_level(mesh.dim) ||
        is_near_rounding(mesh.cell(), mesh.mapping_degree, &mesh.geometry_nodes[cell * cell_size]);
  return is_finest;
}

Point<3> MeshState::point(const CellKey& cell, const Point<3>& xi) const {
  return point_in_cell(own_forest(), mapping_, cell, xi);
}

const std::shared_ptr<const MeshArrays>& MeshState::arrays() const {
  if (arrays_) return arrays_;
  const LogEvent event("cell geometry");
  set_arrays(geometry_nodes(own_forest(), mapping_));
  return arrays_;
}

const std::shared_ptr<const FacePairs>& MeshState::face_pairs() const {
  if (!face_pairs_) face_pairs_ = std::make_shared<FacePairs>(pair_faces(*forest_, *arrays()));
  return face_pairs_;
}

void MeshState::set_arrays(std::vector<double> geometry_nodes) const {
  auto mesh = std::make_shared<MeshArrays>();
  mesh->dim = forest_->dimension;
  mesh->family = forest_->family;
  mesh->mapping_degree = mapping_.degree;
  mesh->n_cells = forest_->keys.size();
  mesh->geometry_nodes = std::move(geometry_nodes);
  mesh->boundary_faces = forest_->boundary_faces;
  for (const auto& [tag, name, labels] : forest_->roots->boundaries) {
    auto& faces = mesh->boundary_groups.emplace_back(BoundaryGroup{tag, name, {}}).faces;
    for (LocalIndex face = 0; face < mesh->boundary_faces.size(); ++face)
      if (std::binary_search(labels.begin(), labels.end(), forest_->boundary_labels[face]))
        faces.push_back(face);
  }
  write_node_groups(*forest_, *mesh);
  added_groups_.write(*forest_, *mesh);
  mesh->fingerprint = fingerprint_of(*mesh);
  mpi::fail_together(forest_->comm, [&] { refuse_inverted_cells(*mesh); });
  arrays_ = std::move(mesh);
}

std::vector<LocalIndex> MeshArrays::faces_in(const std::vector<std::string>& groups,
                                             const std::vector<std::string>& excluded) const {
  std::vector<LocalIndex> faces(groups.empty() ? boundary_faces.size() : 0);
  std::iota(faces.begin(), faces.end(), 0);
  for (const std::string& name : groups) {
    if (means_node_group(*this, name))
      throw InputError(fmt::format(
          "\"{}\" is a group of points, curves or inner faces, and so no part of the boundary. "
          "Nothing can be integrated over it, and it takes Dirichlet conditions only.",
          name));
    for (const BoundaryGroup* group : find_groups(boundary_groups, name, "boundary group"))
      faces.insert(faces.end(), group->faces.begin(), group->faces.end());
  }
  sort_unique(faces);
  std::vector<std::string> with_faces;
  for (const std::string& name : excluded)
    if (!means_node_group(*this, name)) with_faces.push_back(name);
  if (with_faces.empty()) return faces;
  const std::vector<LocalIndex> taken = faces_in(with_faces);
  std::vector<LocalIndex> rest;
  std::set_difference(faces.begin(), faces.end(), taken.begin(), taken.end(),
                      std::back_inserter(rest));
  return rest;
}

}  // namespace sumac::detail
