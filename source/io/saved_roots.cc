#include "saved_roots.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "../base/exchange.h"
#include "../mesh/cell_polynomial.h"
#include "on_root.h"
#include "saved_list.h"

namespace sumac::detail {
namespace {

RowShape curved_cell_shape(const ReferenceCell& cell, int degree) {
  return {std::size_t(cell.n_nodes(degree)), std::size_t(cell.dim)};
}

template <class AnyGroup>
void write_tag_and_name(Hdf5Writer& file, const std::string& path, const AnyGroup& group) {
  file.set_integer(path, "tag", group.tag);
  file.set_text(path, "name", group.name);
}

template <class AnyGroup>
AnyGroup read_tag_and_name(const Hdf5Reader& file, const std::string& path) {
  return {file.integer(path, "tag", INT_MIN, INT_MAX), file.text(path, "name"), {}};
}

void write_groups(Hdf5Writer& file, const std::string& list,
                  const std::vector<CoarseMesh::Group>& groups) {
  write_list(file, list, groups, [&](const std::string& path, const CoarseMesh::Group& group) {
    write_tag_and_name(file, path, group);
    file.add_rows(path + "/members", group.members);
  });
}

std::vector<CoarseMesh::Group> read_groups(const Hdf5Reader& file, const std::string& list) {
  return read_list(file, list, [&](const std::string& path) {
    auto group = read_tag_and_name<CoarseMesh::Group>(file, path);
    group.members = file.rows_on_root<std::uint32_t>(path + "/members");
    return group;
  });
}

void write_node_group(Hdf5Writer& file, const std::string& path,
                      const CoarseMesh::NodeGroup& group) {
  write_tag_and_name(file, path, group);
  std::vector<std::uint32_t> members;
  for (const auto [cell, vertices] : group.parts) members.insert(members.end(), {cell, vertices});
  file.add_rows(path + "/members", members, {2});
}

CoarseMesh::NodeGroup read_node_group(const Hdf5Reader& file, const std::string& path) {
  auto group = read_tag_and_name<CoarseMesh::NodeGroup>(file, path);
  const auto members = file.rows_on_root<std::uint32_t>(path + "/members", {2});
  for (std::size_t i = 0; i < members.size(); i += 2)
    group.parts.push_back({members[i], static_cast<std::uint8_t>(members[i + 1])});
  return group;
}

bool are_all_below(const std::vector<std::uint32_t>& indices, std::size_t count) {
  return std::all_of(indices.begin(), indices.end(), [&](std::size_t i) { return i < count; });
}

/// What is wrong with the indices of a mesh, or null.
const char* fault_of(const CoarseMesh& mesh) {
  const std::size_t n_vertices = mesh.vertices.size() / mesh.dim;
  const std::size_t n_cells = mesh.cells.size() / mesh.cell().n_vertices();
  const std::size_t n_faces = mesh.faces.size() / mesh.cell().face().n_vertices();
  if (n_cells == 0) return "the mesh has no cells";
  if (!are_all_below(mesh.cells, n_vertices) || !are_all_below(mesh.faces, n_vertices))
    return "a cell or face has a vertex that does not exist";
  if (mesh.geometry_degree > 1 &&
      mesh.curved_nodes.size() != n_cells * mesh.cell().n_nodes(mesh.geometry_degree) * mesh.dim)
    return "the curved nodes do not fit the cells";
  for (const auto& group : mesh.boundaries) {
    if (group.tag < 0) return "a boundary group has a negative tag";
    if (!are_all_below(group.members, n_faces)) return "a group has a face that does not exist";
  }
  for (const auto& group : mesh.materials)
    if (!are_all_below(group.members, n_cells)) return "a group has a cell that does not exist";
  for (const auto& group : mesh.node_groups)
    for (const auto& part : group.parts)
      if (part.cell >= n_cells) return "a group has a cell that does not exist";
  return nullptr;
}

std::string describe_cells(const CoarseMesh& mesh) {
  constexpr const char* names[2][2] = {{"quadrilaterals", "hexahedra"},
                                       {"triangles", "tetrahedra"}};
  return fmt::format("{} {}", mesh.cells.size() / mesh.cell().n_vertices(),
                     names[mesh.cell().is_simplex()][mesh.dim - 2]);
}

/// How a mesh differs from the saved one, or nothing.
std::string difference(const SavedRoots& saved, const RootMesh& roots) {
  const CoarseMesh& theirs = saved.cells;
  const CoarseMesh& ours = roots.source;
  if (describe_cells(theirs) != describe_cells(ours))
    return fmt::format("It has grown from {}, and this one from {}", describe_cells(theirs),
                       describe_cells(ours));
  if (theirs.cells != ours.cells) return "Its cells have other vertices";
  if (!agree_to_rounding(MPI_COMM_SELF, ours.dim, theirs.vertices, ours.vertices) ||
      !agree_to_rounding(MPI_COMM_SELF, ours.dim, theirs.curved_nodes, ours.curved_nodes))
    return "Its cells are in other places";
  const auto is_same = [](const PeriodicPair& a, const PeriodicPair& b) {
    return std::minmax(a.group, a.partner) == std::minmax(b.group, b.partner);
  };
  if (!std::is_permutation(saved.periodic_pairs.begin(), saved.periodic_pairs.end(),
                           roots.periodic_pairs.begin(), roots.periodic_pairs.end(), is_same))
    return "It has other periodic sides";
  return "";
}

}  // namespace

void write_roots(Hdf5Writer& file, const RootSummary& roots) {
  const CoarseMesh none;
  const CoarseMesh& mesh = roots.whole ? roots.whole->source : none;
  const ReferenceCell cell = roots.cell();
  const std::size_t dim = roots.dim;
  file.set_integer("/mesh", "dimension", roots.dim);
  file.set_text("/mesh", "cells", cell.is_simplex() ? "simplices" : "hypercubes");
  file.set_integer("/mesh", "coarse_degree", roots.geometry_degree);
  file.add_rows("/mesh/vertices", mesh.vertices, {dim});
  file.add_rows("/mesh/coarse_cells", mesh.cells, {std::size_t(cell.n_vertices())});
  if (roots.geometry_degree > 1)
    file.add_rows("/mesh/coarse_nodes", mesh.curved_nodes,
                  curved_cell_shape(cell, roots.geometry_degree));
  file.add_rows("/mesh/faces", mesh.faces, {std::size_t(cell.face().n_vertices())});

  write_groups(file, "/mesh/boundaries", mesh.boundaries);
  write_groups(file, "/mesh/materials", mesh.materials);
  write_list(
      file, "/mesh/node_groups", mesh.node_groups,
      [&](const std::string& path, const auto& group) { write_node_group(file, path, group); });
  write_list(file, "/mesh/periodic_sides",
             roots.whole ? roots.whole->periodic_pairs : std::vector<PeriodicPair>(),
             [&](const std::string& path, const PeriodicPair& pair) {
               file.set_text(path, "group", pair.group);
               file.set_text(path, "partner", pair.partner);
             });
  write_list(
      file, "/mesh/notes", mesh.notes,
      [&](const std::string& path, const std::string& note) { file.set_text(path, "text", note); });

  const RootArrangement arrangement = roots.whole ? roots.whole->arrangement() : RootArrangement();
  file.add_rows("/mesh/root_order", arrangement.cells);
  file.add_rows("/mesh/root_axes", arrangement.axes, {dim});
}

SavedRoots::SavedRoots(const Hdf5Reader& file) {
  cells.dim = file.integer("/mesh", "dimension", 2, 3);
  const std::string family = file.text("/mesh", "cells");
  if (family != "simplices" && family != "hypercubes")
    file.refuse_damage("its cells are of no known kind");
  cells.family = family == "simplices" ? CellFamily::simplex : CellFamily::hypercube;
  cells.geometry_degree = file.integer("/mesh", "coarse_degree", 1, CellPolynomial::max_degree);
  const ReferenceCell cell = cells.cell();
  const std::size_t dim = cells.dim;
  cells.vertices = file.rows_on_root<double>("/mesh/vertices", {dim});
  cells.cells =
      file.rows_on_root<std::uint32_t>("/mesh/coarse_cells", {std::size_t(cell.n_vertices())});
  if (cells.geometry_degree > 1)
    cells.curved_nodes = file.rows_on_root<double>("/mesh/coarse_nodes",
                                                   curved_cell_shape(cell, cells.geometry_degree));
  cells.faces =
      file.rows_on_root<std::uint32_t>("/mesh/faces", {std::size_t(cell.face().n_vertices())});

  cells.boundaries = read_groups(file, "/mesh/boundaries");
  cells.materials = read_groups(file, "/mesh/materials");
  cells.node_groups = read_list(file, "/mesh/node_groups", [&](const std::string& path) {
    return read_node_group(file, path);
  });
  periodic_pairs = read_list(file, "/mesh/periodic_sides", [&](const std::string& path) {
    return PeriodicPair{file.text(path, "group"), file.text(path, "partner")};
  });
  cells.notes = read_list(file, "/mesh/notes",
                          [&](const std::string& path) { return file.text(path, "text"); });

  arrangement.cells = file.rows_on_root<std::uint32_t>("/mesh/root_order");
  arrangement.axes = file.rows_on_root<std::uint8_t>("/mesh/root_axes", {dim});
  do_on_root(file.communicator(), [&] {
    if (const char* fault = fault_of(cells)) file.refuse_damage(fault);
    if (!arrangement.fits(cells)) file.refuse_damage("the roots do not fit the cells");
  });
}

void SavedRoots::require_same_cells(const Hdf5Reader& file, const RootSummary& roots) const {
  mpi::fail_together(file.communicator(), [&] {
    if (!roots.whole) return;
    if (const std::string how = difference(*this, *roots.whole); !how.empty())
      file.refuse(fmt::format("It is from another mesh. {}.", how));
  });
}

bool SavedRoots::has_same_arrangement(const RootSummary& roots, MPI_Comm comm) const {
  return from_root(comm, roots.whole && roots.whole->arrangement() == arrangement);
}

bool agree_to_rounding(MPI_Comm comm, int dim, const std::vector<double>& first,
                       const std::vector<double>& second) {
  bool agree = first.size() == second.size();
  for (int d = 0; d < dim; ++d) {
    double lower = HUGE_VAL;
    double upper = -HUGE_VAL;
    for (std::size_t i = d; i < second.size(); i += dim) {
      lower = std::min(lower, second[i]);
      upper = std::max(upper, second[i]);
    }
    lower = mpi::min(comm, lower);
    upper = mpi::max(comm, upper);
    // A transform that moves a far mesh to the origin keeps the rounding that it had out there.
    const double tolerance = 1e-9 * (upper - lower) + 1e-14 * std::max(-lower, upper);
    for (std::size_t i = d; agree && i < second.size(); i += dim)
      agree = std::abs(first[i] - second[i]) <= tolerance;
  }
  return mpi::min(comm, agree) > 0;
}

}  // namespace sumac::detail
