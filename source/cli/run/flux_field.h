#pragma once

#include "problem/layout.h"
#include "sumac/linalg/vector.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::cli {

/// The components of the flux, or of the stress: xx, yy, zz, xy, yz, xz.
inline int n_flux_components(const Layout& layout) {
  return layout.problem.is_elasticity ? 6 : layout.dim;
}

/// Collective. -diffusivity grad u, or the stress, of a complete `u`, averaged over the cells at
/// each node of `target`, which has the degree of `space`.
Vector<double> flux_field(const Layout& layout, const detail::SpaceArrays& space,
                          const Vector<double>& u, double time, const detail::SpaceArrays& target);

}  // namespace sumac::cli
