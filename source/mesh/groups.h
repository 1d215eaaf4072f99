#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "sumac/base/error.h"

namespace sumac::detail {

/// A named set of cells or of boundary faces. Each cell or face carries one label, which stands for
/// all the groups that it is in.
struct Group {
  int tag;
  std::string name;
  std::vector<int> labels;  ///< Ascending.
};

template <class AnyGroup>
std::vector<std::string> names_of(const std::vector<AnyGroup>& groups) {
  std::vector<std::string> names;
  for (const AnyGroup& group : groups) {
    const std::string name = group.name.empty() ? std::to_string(group.tag) : group.name;
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return names;
}

/// The groups with this name, or else the one with this tag. `kind` is for the error message.
template <class AnyGroup>
std::vector<const AnyGroup*> find_groups(const std::vector<AnyGroup>& groups,
                                         const std::string& name, const char* kind) {
  std::vector<const AnyGroup*> found;
  for (const AnyGroup& group : groups)
    if (!name.empty() && group.name == name) found.push_back(&group);
  if (!found.empty()) return found;
  for (const AnyGroup& group : groups)
    if (std::to_string(group.tag) == name) return {&group};

  if (groups.empty())
    throw InputError(fmt::format("There is no {} \"{}\": the mesh has none at all.", kind, name));
  throw InputError(fmt::format("There is no {} \"{}\". The mesh has \"{}\".", kind, name,
                               fmt::join(names_of(groups), "\", \"")));
}

}  // namespace sumac::detail
