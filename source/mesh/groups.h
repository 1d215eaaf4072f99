#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "sumac/base/error.h"
#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

/// A named set of cells or of boundary faces. Each cell or face carries one label, which stands for
/// all the groups that it is in.
struct Group {
  int tag;
  std::string name;
  std::vector<int> labels;  ///< Ascending.
};

/// Stands for the tag of a group that is known by its name alone.
inline constexpr int no_tag = std::numeric_limits<int>::min();

template <class AnyGroup>
std::vector<std::string> names_of(const std::vector<AnyGroup>& groups) {
  std::vector<std::string> names;
  for (const AnyGroup& group : groups) {
    const std::string name = group.name.empty() ? std::to_string(group.tag) : group.name;
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return names;
}

/// The groups with this name, or else the first with this tag, or else none.
template <class AnyGroup>
std::vector<const AnyGroup*> groups_called(const std::vector<AnyGroup>& groups,
                                           const std::string& name) {
  std::vector<const AnyGroup*> found;
  for (const AnyGroup& group : groups)
    if (!name.empty() && group.name == name) found.push_back(&group);
  if (!found.empty()) return found;
  for (const AnyGroup& group : groups)
    if (group.tag != no_tag && std::to_string(group.tag) == name) return {&group};
  return {};
}

template <class AnyGroup>
bool has_group(const std::vector<AnyGroup>& groups, const std::string& name) {
  return !groups_called(groups, name).empty();
}

/// As `groups_called`, but there must be one. `kind` is for the error message.
template <class AnyGroup>
std::vector<const AnyGroup*> find_groups(const std::vector<AnyGroup>& groups,
                                         const std::string& name, const char* kind) {
  if (auto found = groups_called(groups, name); !found.empty()) return found;
  if (groups.empty())
    throw InputError(fmt::format("There is no {} \"{}\": the mesh has none at all.", kind, name));
  throw InputError(fmt::format("There is no {} \"{}\". The mesh has \"{}\".", kind, name,
                               fmt::join(names_of(groups), "\", \"")));
}

/// Whether a name or tag means a node group. A boundary group that it fits takes precedence.
inline bool means_node_group(const MeshArrays& mesh, const std::string& name) {
  return has_group(mesh.node_groups, name) && !has_group(mesh.boundary_groups, name);
}

}  // namespace sumac::detail
