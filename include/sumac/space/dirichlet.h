#pragma once

#include <string>
#include <utility>
#include <vector>

namespace sumac {

/// Where the values of a field are prescribed. The values themselves live in vectors. Make one
/// with the functions below, and combine several with `+`.
struct Dirichlet {
  /// \cond INTERNAL
  struct Part {
    std::vector<std::string> groups;  ///< Names or tags of boundary groups.
    std::vector<int> components;      ///< Empty for all.
    bool complement = false;          ///< Whether the part is the boundary outside `groups`.
  };
  std::vector<Part> parts;
  /// \endcond
};

/// Prescribes `components`, or by default all, on the boundary groups with these names or tags.
inline Dirichlet dirichlet(std::vector<std::string> groups, std::vector<int> components = {}) {
  return {{{std::move(groups), std::move(components), false}}};
}

/// Prescribes `components`, or by default all, on the boundary faces that are in none of `groups`.
inline Dirichlet dirichlet_except(std::vector<std::string> groups,
                                  std::vector<int> components = {}) {
  return {{{std::move(groups), std::move(components), true}}};
}

/// Prescribes `components`, or by default all, on the whole boundary.
inline Dirichlet dirichlet_everywhere(std::vector<int> components = {}) {
  return dirichlet_except({}, std::move(components));
}

/// The union of two conditions.
inline Dirichlet operator+(Dirichlet a, const Dirichlet& b) {
  a.parts.insert(a.parts.end(), b.parts.begin(), b.parts.end());
  return a;
}

}  // namespace sumac
