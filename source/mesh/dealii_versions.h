#pragma once

// The first include of each of our files that use deal.II, and the one place that knows how its
// versions differ.

#if defined(KOKKOS_VERSION) && !defined(DEAL_II_VERSION_MAJOR)
#error "This file includes Kokkos and then deal.II, which may be built on another Kokkos."
#endif

#include <deal.II/base/config.h>
#include <deal.II/base/index_set.h>

namespace sumac::detail {

/// Empties an `AffineConstraints`, and lets it hold rows for the `relevant` indices.
template <class Constraints>
void reserve_rows(Constraints& constraints, [[maybe_unused]] const dealii::IndexSet& owned,
                  const dealii::IndexSet& relevant) {
#if DEAL_II_VERSION_GTE(9, 6, 0)
  constraints.reinit(owned, relevant);
#else
  constraints.reinit(relevant);
#endif
}

}  // namespace sumac::detail
