#include "added_groups.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "../base/exchange.h"

namespace sumac::detail {
namespace {

/// Evaluates the predicate on the entities that a group of this kind can have. Lower dimensions
/// come first, since a node group takes an entity only with its boundary.
std::vector<GroupMember> select_members(const RootedForest& forest, const CellPoints& points,
                                        GroupKind kind, const PointPredicate& is_selected) {
  const EntitySets sets(forest.cell());
  const std::size_t n_cells = forest.keys.size();
  const EntitySet interior = 1U << sets.interior();
  std::vector<EntitySet> eligible(n_cells, kind == GroupKind::nodes      ? sets.closure(interior)
                                           : kind == GroupKind::material ? interior
                                                                         : 0);
  if (kind == GroupKind::boundary)
    for (const auto [cell, face] : forest.boundary_faces)
      eligible[cell] |= 1U << sets.of_face(face);

  std::vector<EntitySet> chosen(n_cells);
  const auto ask_about = [&](int entity) {
    const EntitySet bit = 1U << entity;
    const EntitySet needed = kind == GroupKind::nodes ? sets.closure(bit) & ~bit : 0;
    std::vector<std::size_t> cells;
    std::vector<CellKey> keys;
    for (std::size_t cell = 0; cell < n_cells; ++cell)
      if ((eligible[cell] & bit) != 0 && (needed & ~chosen[cell]) == 0) {
        cells.push_back(cell);
        keys.push_back(forest.keys[cell]);
      }
    const auto centers = points(keys, sets.center(entity));
    for (std::size_t k = 0; k < cells.size(); ++k)
      if (is_selected(centers[k])) chosen[cells[k]] |= bit;
  };
  for (int dimension = 0; dimension <= forest.dimension; ++dimension)
    for (int entity = 0; entity < sets.size(); ++entity)
      if (sets.dimension(entity) == dimension) ask_about(entity);

  std::vector<GroupMember> members;
  for (std::size_t cell = 0; cell < n_cells; ++cell)
    if (chosen[cell] != 0) members.push_back({forest.keys[cell], chosen[cell], 0});
  return members;
}

[[noreturn]] void refuse_empty_group(GroupKind kind, const std::string& name) {
  throw InputError(fmt::format(
      "The predicate for \"{}\" selects nothing. It is asked at {} of the present mesh. Compare "
      "coordinates with a tolerance, or refine first.",
      name,
      kind == GroupKind::boundary   ? "the centers of the boundary faces"
      : kind == GroupKind::material ? "the centers of the cells"
                                    : "the vertices"));
}

/// For each of our cells, its entities that are in one group.
std::vector<EntitySet> entities_by_cell(const Forest& forest,
                                        const std::vector<GroupMember>& members) {
  std::vector<EntitySet> entities(forest.keys.size());
  for (const PlacedMember& member : place_members(forest, members))
    entities[member.cell] = member.entities;
  return entities;
}

/// Adds each member to `groups[member.group]`.
void fill_node_groups(const Forest& forest, const std::vector<GroupMember>& members,
                      NodeGroup* groups) {
  const EntitySets sets(forest.cell());
  for (const auto [group, cell, entities] : place_members(forest, members))
    groups[group].members.push_back({cell, sets.closure(entities)});
}

void relabel_cells(const std::vector<EntitySet>& entities, const std::map<int, int>& new_labels,
                   std::vector<int>& labels) {
  for (std::size_t cell = 0; cell < labels.size(); ++cell)
    if (entities[cell] != 0) labels[cell] = new_labels.at(labels[cell]);
}

int take_unused_tag(std::set<int>& taken_tags) {
  int tag = 1;
  while (!taken_tags.insert(tag).second) ++tag;
  return tag;
}

std::set<int> united_over_ranks(MPI_Comm comm, const std::set<int>& ours) {
  const std::vector<int> all = gather_all(comm, std::vector<int>(ours.begin(), ours.end()));
  return {all.begin(), all.end()};
}

/// Whether splitting the parent again would put no further entities of its children into the group.
bool merges_without_loss(const EntitySets& sets, const EntitySet* children) {
  const int n_children = 1 << sets.cell.dim;
  EntitySet parent = 0;
  for (int child = 0; child < n_children; ++child) parent |= sets.in_parent(child, children[child]);
  for (int child = 0; child < n_children; ++child)
    if ((sets.in_child(child, parent) & ~children[child]) != 0) return false;
  return true;
}

}  // namespace

void AddedGroups::add(const RootedForest& forest, const CellPoints& points, GroupKind kind,
                      const std::string& name, const PointPredicate& is_selected) {
  if (name.empty()) throw InputError("The name of a new group is empty. Give it one.");
  if (has_group(groups_in_name_scope(*forest.roots, kind), name))
    throw InputError(fmt::format("The mesh has a {} \"{}\" already. Choose another name.",
                                 kind == GroupKind::material ? "material" : "group", name));

  Added group{kind, name, {}, {}};
  mpi::fail_together(forest.comm,
                     [&] { group.members = select_members(forest, points, kind, is_selected); });
  if (mpi::max(forest.comm, static_cast<double>(group.members.size())) == 0)
    refuse_empty_group(kind, name);
  add_if_new(forest, std::move(group));
}

void AddedGroups::add_if_new(const Forest& forest, Added group) {
  if (has_group(groups_in_name_scope(*forest.roots, group.kind), group.name)) return;
  if (group.kind == GroupKind::material) add_labels(forest, group);
  groups_.push_back(std::make_shared<const Added>(std::move(group)));
}

std::vector<Group> AddedGroups::all(const RootSummary& roots, GroupKind kind) const {
  if (kind == GroupKind::material) return materials_.empty() ? roots.materials : materials_;
  std::vector<Group> list = kind == GroupKind::boundary ? roots.boundaries : roots.node_groups;
  for (const auto& group : groups_)
    if (group->kind == kind) list.push_back({no_tag, group->name, {}});
  return list;
}

// A Dirichlet condition names boundary groups and node groups alike.
std::vector<Group> AddedGroups::groups_in_name_scope(const RootSummary& roots,
                                                     GroupKind kind) const {
  if (kind == GroupKind::material) return all(roots, kind);
  std::vector<Group> list = all(roots, GroupKind::boundary);
  for (Group& group : all(roots, GroupKind::nodes)) list.push_back(std::move(group));
  return list;
}

std::vector<int> AddedGroups::cell_labels(const Forest& forest) const {
  std::vector<int> labels = forest.materials;
  for (const auto& group : groups_)
    if (group->kind == GroupKind::material)
      relabel_cells(entities_by_cell(forest, group->members), group->new_labels, labels);
  return labels;
}

// As in a file, each combination of groups has a label of its own.
void AddedGroups::add_labels(const Forest& forest, Added& material) {
  const std::vector<int> labels = cell_labels(forest);
  const std::vector<EntitySet> entities = entities_by_cell(forest, material.members);
  std::set<int> inside;
  std::set<int> outside;
  for (std::size_t cell = 0; cell < labels.size(); ++cell)
    (entities[cell] != 0 ? inside : outside).insert(labels[cell]);
  inside = united_over_ranks(forest.comm, inside);
  outside = united_over_ranks(forest.comm, outside);

  std::vector<Group> groups = all(*forest.roots, GroupKind::material);
  std::set<int> taken_tags;
  for (const Group& group : groups) {
    taken_tags.insert(group.tag);
    taken_tags.insert(group.labels.begin(), group.labels.end());
  }
  Group added{take_unused_tag(taken_tags), material.name, {}};
  for (const int label : inside) {
    material.new_labels[label] = label == 0 ? added.tag : take_unused_tag(taken_tags);
    added.labels.push_back(material.new_labels[label]);
  }

  for (Group& group : groups) {
    for (const int label : std::exchange(group.labels, {})) {
      if (outside.count(label) > 0) group.labels.push_back(label);
      if (inside.count(label) > 0) group.labels.push_back(material.new_labels[label]);
    }
    sort_unique(group.labels);
  }
  outside.insert(added.labels.begin(), added.labels.end());
  material_labels_.assign(outside.begin(), outside.end());
  groups.push_back(std::move(added));
  materials_ = std::move(groups);
}

void AddedGroups::write(const Forest& forest, MeshArrays& mesh) const {
  mesh.materials = cell_labels(forest);
  const ReferenceEntities reference{forest.cell()};
  for (const auto& group : groups_) {
    if (group->kind == GroupKind::nodes)
      fill_node_groups(forest, group->members,
                       &mesh.node_groups.emplace_back(NodeGroup{no_tag, group->name, {}}));
    if (group->kind != GroupKind::boundary) continue;
    const std::vector<EntitySet> entities = entities_by_cell(forest, group->members);
    auto& faces = mesh.boundary_groups.emplace_back(BoundaryGroup{no_tag, group->name, {}}).faces;
    for (LocalIndex position = 0; position < mesh.boundary_faces.size(); ++position)
      if (const auto [cell, face] = mesh.boundary_faces[position];
          (entities[cell] >> reference.of_face(face) & 1) != 0)
        faces.push_back(position);
  }
}

std::vector<Mark> AddedGroups::protect(const Forest& forest, std::vector<Mark> marks) const {
  if (empty()) return marks;
  const int dim = forest.dimension;
  const std::size_t n_children = std::size_t{1} << dim;
  const std::vector<CellKey>& keys = forest.keys;
  // Siblings follow each other, on one rank.
  const auto starts_merge = [&](std::size_t first) {
    const auto mark = marks.begin() + first;
    return keys[first].level > 0 &&
           keys[first + n_children - 1] == keys[first].parent(dim).child(dim, n_children - 1) &&
           keys[first].child_number(dim, keys[first].level) == 0 &&
           std::all_of(mark, mark + n_children, [](Mark m) { return m == Mark::coarsen; });
  };
  const EntitySets sets(forest.cell());
  bool has_kept = false;
  for (const auto& group : groups_) {
    const std::vector<EntitySet> entities = entities_by_cell(forest, group->members);
    for (std::size_t first = 0; first + n_children <= keys.size(); ++first)
      if (starts_merge(first) && !merges_without_loss(sets, &entities[first])) {
        std::fill_n(marks.begin() + first, n_children, Mark::keep);
        has_kept = true;
      }
  }
  // Simplices merge everywhere or nowhere.
  if (forest.cell().is_simplex() && mpi::max(forest.comm, has_kept) > 0)
    std::replace(marks.begin(), marks.end(), Mark::coarsen, Mark::keep);
  return marks;
}

void write_node_groups(const Forest& forest, MeshArrays& mesh) {
  const RootSummary& roots = *forest.roots;
  if (roots.node_groups.empty()) return;
  for (const Group& group : roots.node_groups)
    mesh.node_groups.push_back({group.tag, group.name, {}});
  const std::vector<GroupMember> none;
  fill_node_groups(forest, roots.whole ? roots.whole->node_group_members : none,
                   mesh.node_groups.data());
}

}  // namespace sumac::detail
