#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "group_members.h"
#include "rooted_forest.h"
#include "tensor_grid.h"

namespace sumac::detail {

enum class GroupKind : std::uint8_t { boundary, material, nodes };

using PointPredicate = std::function<bool(const Point<3>&)>;

/// Lets a predicate take points with three coordinates. The result keeps a reference to
/// `predicate`, and is empty if that is empty.
template <int dim>
PointPredicate predicate_in_space(const std::function<bool(const Point<dim>&)>& predicate) {
  if (!predicate) return {};
  return [&predicate](const Point<3>& x) { return predicate(resized<dim>(x)); };
}

/// Gives the point with the same reference coordinates in each of some cells, whose keys ascend.
using CellPoints =
    std::function<std::vector<Point<3>>(const std::vector<CellKey>&, const Point<3>& xi)>;

/// The groups that a user has chosen by predicates. No merge of cells may change one, so each is
/// the same set of points on every mesh that has it. All calls that take a forest are collective.
class AddedGroups {
 public:
  struct Added {
    GroupKind kind;
    std::string name;
    /// The members that this rank has found. Their cells ascend through the ranks.
    std::vector<GroupMember> members;
    /// For a material, the new label for each label that its cells had before.
    std::map<int, int> new_labels;
  };

  /// Evaluates the predicate on the forest's cells. Refuses a name in use, and an empty group.
  void add(const RootedForest& forest, const CellPoints& points, GroupKind kind,
           const std::string& name, const PointPredicate& is_selected);
  /// Adds a group whose members are known, unless its name is in use.
  void add_if_new(const Forest& forest, Added group);

  /// In the order in which they were added.
  const std::vector<std::shared_ptr<const Added>>& list() const { return groups_; }
  bool empty() const { return groups_.empty(); }
  /// The groups of the roots, and then the added ones. Of the latter, only materials have tags and
  /// labels.
  std::vector<Group> all(const RootSummary& roots, GroupKind kind) const;
  /// The material tags that cells have, in ascending order.
  const std::vector<int>& material_labels(const RootSummary& roots) const {
    return materials_.empty() ? roots.material_labels : material_labels_;
  }

  /// Writes these groups into the arrays of a forest, behind those of the roots.
  void write(const Forest& forest, MeshArrays& mesh) const;

  /// Turns `coarsen` into `keep` where merging cells would change a group.
  std::vector<Mark> protect(const Forest& forest, std::vector<Mark> marks) const;

 private:
  /// The groups whose names and tags a new one must not have.
  std::vector<Group> groups_in_name_scope(const RootSummary& roots, GroupKind kind) const;
  std::vector<int> cell_labels(const Forest& forest) const;
  void add_labels(const Forest& forest, Added& material);

  std::vector<std::shared_ptr<const Added>> groups_;
  // These two are empty until a material is added.
  std::vector<Group> materials_;
  std::vector<int> material_labels_;
};

/// Collective. Writes the node groups of a forest's roots into its arrays.
void write_node_groups(const Forest& forest, MeshArrays& mesh);

}  // namespace sumac::detail
