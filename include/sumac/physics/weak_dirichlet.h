#pragma once

#include "sumac/physics/detail/weak_dirichlet_term.h"

namespace sumac {

/// u = g on the walls of `form`, which is an `interior_penalty_laplace`. Like `neumann`, it is a
/// term for `load_vector`, `Residual` and the problems, and g has an entry for each component.
/// An entry has no effect on a wall that leaves its component free.
template <class K, class G>
auto weak_dirichlet(const detail::InteriorPenaltyForm<K>& form, const G& g) {
  static_assert(!std::is_same_v<G, PointData<double>> && !std::is_same_v<G, PointData<float>>,
                "sumac: PointData lives on cells. Give weak_dirichlet a coefficient(function).");
  return detail::WeakDirichlet<K, detail::CapturedForLaw<G>>{form, detail::capture_for_law(g)};
}

}  // namespace sumac
