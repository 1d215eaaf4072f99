#pragma once

// The flux through a Dirichlet boundary, or the force on it, is the sum of the residual over the
// rows that the condition removes. All calls are collective.

#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// Sets `dst` to the action of some terms on `src`, as if the space had no Dirichlet conditions.
void apply_to_all_rows(const std::vector<const Term<double>*>& terms, Vector<double>& dst,
                       const Vector<double>& src);
inline void apply_to_all_rows(const Term<double>& term, Vector<double>& dst,
                              const Vector<double>& src) {
  apply_to_all_rows(std::vector{&term}, dst, src);
}

/// The sum of the entries of each component, over the DoFs that the Dirichlet conditions on
/// `groups` prescribe. Throws if there are none.
std::vector<double> dirichlet_sums(const SpaceArrays& space, const BoundaryGroups& groups,
                                   const Vector<double>& vector);

/// The sum of the entries of each component.
std::vector<double> component_sums(const SpaceArrays& space, const Vector<double>& vector);

/// The sums of each component over each of some lists of owned DoFs. Lists that have a DoF in
/// common share its entry evenly.
std::vector<std::vector<double>> component_sums(const SpaceArrays& space,
                                                const Vector<double>& vector,
                                                const std::vector<std::vector<LocalIndex>>& lists);

}  // namespace sumac::detail
