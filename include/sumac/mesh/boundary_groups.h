#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "sumac/base/error.h"

namespace sumac {

/// Some boundary groups by name or tag, as in `{"inlet", "12"}`, or with `{}` the whole boundary.
class BoundaryGroups {
 public:
  BoundaryGroups() = default;
  BoundaryGroups(std::initializer_list<std::string> names) : BoundaryGroups(std::vector(names)) {}
  /// Refuses a list that has turned out empty, which must not pass for the whole boundary.
  BoundaryGroups(std::vector<std::string> names) : names_(std::move(names)) {
    if (names_.empty())
      throw InputError(
          "The list of boundary groups is empty. Leave the term out, or write {} for the whole "
          "boundary.");
  }

  /// These faces, without those in any of `groups`.
  BoundaryGroups except(const std::vector<std::string>& groups) const {
    BoundaryGroups rest = *this;
    rest.excluded_.insert(rest.excluded_.end(), groups.begin(), groups.end());
    return rest;
  }

  /// The groups' names or tags. The list is empty for the whole boundary.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<std::string>& excluded() const { return excluded_; }

 private:
  std::vector<std::string> names_;
  std::vector<std::string> excluded_;
};

}  // namespace sumac
