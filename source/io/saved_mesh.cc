#include "saved_mesh.h"

#include <fmt/format.h>

#include <cmath>

#include "saved_list.h"
#include "saved_refinement.h"
#include "saved_roots.h"

namespace sumac::detail {
namespace {

RowShape shape_of_nodes(const Forest& forest, int degree) {
  return {std::size_t(forest.cell().n_nodes(degree)), std::size_t(forest.dimension)};
}

/// As `nodes_of_cells`, for all our cells in turn, with or without their ancestors. It does not
/// apply the maps again to nodes that the mesh has already.
std::vector<double> sample_nodes(const MeshState& mesh, const std::vector<CellKey>& cells) {
  const RootedForest& forest = mesh.own_forest();
  const MeshArrays& arrays = *mesh.arrays();
  const std::vector<std::uint8_t> hanging_parts = forest.hanging_parts();
  std::vector<const double*> known(cells.size());
  std::vector<CellKey> others;
  for (std::size_t k = 0, leaf = 0; k < cells.size(); ++k) {
    const bool is_leaf = cells[k] == forest.keys[leaf];
    if (is_leaf && hanging_parts[leaf] == 0)
      known[k] = geometry_of(arrays, leaf);
    else
      others.push_back(cells[k]);
    if (is_leaf) ++leaf;
  }
  const std::vector<double> sampled = nodes_of_cells(forest, mesh.mapping(), others);

  const std::size_t size = entries_per_row(shape_of_nodes(forest, mesh.mapping_degree()));
  std::vector<double> nodes;
  reserve_huge(nodes, cells.size() * size);
  std::size_t n_taken = 0;
  for (const double* first : known) {
    if (!first) first = &sampled[size * n_taken++];
    nodes.insert(nodes.end(), first, first + size);
  }
  return nodes;
}

void write_mapping(Hdf5Writer& file, const MeshState& mesh) {
  const Forest& forest = mesh.forest();
  const MeshMapping& mapping = mesh.mapping();
  file.set_integer("/mesh", "mapping_degree", mapping.degree);
  if (const auto& ball = mapping.ball)
    file.add_rows_of_root(
        "/mesh/ball", std::vector{ball->radius, ball->center[0], ball->center[1], ball->center[2]});
  if (mapping.is_transformed())
    file.add_rows("/mesh/nodes", sample_nodes(mesh, cells_with_ancestors(forest)),
                  shape_of_nodes(forest, mapping.degree));
}

MeshMapping read_mapping(const Hdf5Reader& file, const RootedForest& forest) {
  MeshMapping mapping{
      file.integer("/mesh", "mapping_degree", forest.roots->geometry_degree, max_mapping_degree)};
  if (file.has("/mesh", "ball")) {
    auto numbers = file.rows<double>("/mesh/ball", mpi::rank(forest.comm) == 0 ? 4 : 0);
    broadcast(forest.comm, numbers);
    mapping.ball = BallMap{{numbers[1], numbers[2], numbers[3]}, numbers[0]};
  }
  if (file.has("/mesh", "nodes")) {
    const RowShape row = shape_of_nodes(forest, mapping.degree);
    std::vector<CellKey> keys = cells_with_ancestors(forest);
    std::vector<double> nodes = file.rows<double>("/mesh/nodes", keys.size(), row);
    mapping.samples = std::make_shared<SampledCells>(forest.comm, std::move(keys), std::move(nodes),
                                                     entries_per_row(row));
  }
  return mapping;
}

bool has_mapping(const MeshState& mesh, const MeshMapping& saved) {
  const RootedForest& forest = mesh.own_forest();
  if (saved.degree != mesh.mapping_degree()) return false;
  if (!saved.moves_points() && !mesh.mapping().moves_points()) return true;
  const std::vector<double> nodes = nodes_of_cells(forest, saved, forest.keys);
  return agree_to_rounding(forest.comm, forest.dimension, nodes, sample_nodes(mesh, forest.keys));
}

void require_same_shape(const Hdf5Reader& file, const MeshState& mesh) {
  if (!has_mapping(mesh, read_mapping(file, mesh.own_forest())))
    file.refuse("It is from another mesh. That has another shape or mapping degree.");
}

constexpr std::array<const char*, 3> group_kinds{"boundary", "material", "nodes"};

/// A member is saved as its cell's tree, level and path, and its entities.
constexpr std::size_t numbers_per_member = 4;

void write_added_groups(Hdf5Writer& file, const AddedGroups& groups) {
  write_list(file, "/mesh/added_groups", groups.list(), [&](const auto& path, const auto& group) {
    file.set_text(path, "kind", group_kinds[static_cast<int>(group->kind)]);
    file.set_text(path, "name", group->name);
    std::vector<std::uint64_t> numbers;
    for (const GroupMember& member : group->members)
      numbers.insert(numbers.end(), {member.cell.tree, std::uint64_t(member.cell.level),
                                     member.cell.path, member.entities});
    file.add_rows(path + "/members", numbers, {numbers_per_member});
  });
}

AddedGroups::Added read_added_group(const Hdf5Reader& file, const std::string& path,
                                    const Forest& forest) {
  const std::size_t kind =
      std::find(group_kinds.begin(), group_kinds.end(), file.text(path, "kind")) -
      group_kinds.begin();
  if (kind == group_kinds.size()) file.refuse_damage(path + " is of no known kind");
  AddedGroups::Added group{GroupKind(kind), file.text(path, "name"), {}, {}};
  const auto numbers = file.share_of_rows<std::uint64_t>(path + "/members", {numbers_per_member});
  if (mpi::max(forest.comm, !numbers.empty()) == 0) file.refuse_damage(path + " is empty");
  const int dim = forest.dimension;
  mpi::fail_together(forest.comm, [&] {
    for (std::size_t i = 0; i < numbers.size(); i += numbers_per_member) {
      const auto [tree, level, cell_path, entities] =
          std::tie(numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3]);
      if (tree >= forest.roots->n_roots || level > std::uint64_t(deepest_level(dim)) ||
          cell_path >> CellKey::path_bits != 0 ||
          entities >> ReferenceEntities{forest.cell()}.size() != 0)
        file.refuse_damage(path + " has a member that does not exist");
      group.members.push_back(
          {{cell_path, std::uint32_t(tree), std::int32_t(level)}, EntitySet(entities), 0});
    }
  });
  return group;
}

AddedGroups read_added_groups(const Hdf5Reader& file, const Forest& forest) {
  AddedGroups groups;
  const auto read = [&](const std::string& path) { return read_added_group(file, path, forest); };
  for (AddedGroups::Added& group : read_list(file, "/mesh/added_groups", read))
    groups.add_if_new(forest, std::move(group));
  return groups;
}

std::shared_ptr<const RootSummary> arrange_roots(const Hdf5Reader& file, CoarseMesh cells,
                                                 const SavedRoots& saved) {
  try {
    return std::make_shared<const RootSummary>(std::move(cells), saved.periodic_pairs,
                                               file.communicator(), &saved.arrangement);
  } catch (const InputError& error) {
    file.refuse(error.what());
  }
}

}  // namespace

void write_mesh(Hdf5Writer& file, const MeshState& mesh) {
  const RootedForest& forest = mesh.own_forest();
  file.add_group("/mesh");
  write_roots(file, *forest.roots);
  write_refinement(file, forest);
  write_mapping(file, mesh);
  write_added_groups(file, mesh.added_groups());
}

std::shared_ptr<const MeshState> read_saved_mesh(const Hdf5Reader& file,
                                                 MeshMapping::Map transform) {
  SavedRoots saved(file);
  const auto forest = read_refinement(file, arrange_roots(file, std::move(saved.cells), saved));
  const MeshMapping mapping = read_mapping(file, *forest);
  auto mesh = std::make_shared<const MeshState>(forest, mapping, read_added_groups(file, *forest));
  if (!transform) return mesh;
  if (!mapping.samples) file.refuse("Its mesh had no transform. Load it without one.");
  mesh = mesh->reshaped({mapping.degree, mapping.ball, {std::move(transform)}});
  if (!has_mapping(*mesh, mapping))
    file.refuse(
        "The transform does not give the saved shape. Pass the one that the mesh had, or several "
        "as one function.");
  return mesh;
}

std::shared_ptr<const MeshState> refine_as_saved(const Hdf5Reader& file,
                                                 const MeshState& original) {
  original.require_maps();
  const SavedRoots saved(file);
  auto roots = original.forest().roots;
  saved.require_same_cells(file, *roots);
  if (!saved.has_same_arrangement(*roots, file.communicator()))
    roots = arrange_roots(file, roots->whole ? roots->whole->source : CoarseMesh(), saved);
  const auto forest = read_refinement(file, roots);
  AddedGroups groups = read_added_groups(file, *forest);
  for (const auto& group : original.added_groups().list())
    if (!has_group(groups.all(*roots, group->kind), group->name))
      file.refuse(
          fmt::format("Its mesh lacks the group \"{}\". Add that after loading.", group->name));
  auto mesh = std::make_shared<const MeshState>(forest, original.mapping(), std::move(groups));
  require_same_shape(file, *mesh);
  return mesh;
}

void require_same_mesh(const Hdf5Reader& file, const MeshState& mesh) {
  const RootedForest& forest = mesh.own_forest();
  const SavedRoots saved(file);
  saved.require_same_cells(file, *forest.roots);
  if (!saved.has_same_arrangement(*forest.roots, forest.comm))
    file.refuse("Its cells are in another order. Take the mesh from Checkpoint::mesh.");
  require_same_refinement(file, forest);
  require_same_shape(file, mesh);
}

}  // namespace sumac::detail
