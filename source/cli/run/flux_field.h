#pragma once

#include "problem/layout.h"

namespace sumac::cli {

/// The components of the flux, or of the stress: xx, yy, zz, xy, yz, xz.
inline int n_flux_components(const Layout& layout) {
  return layout.problem.is_elasticity ? 6 : layout.dim;
}

/// Collective. The local values on `target` of -diffusivity grad u, or of the stress, averaged over
/// the cells at each node. `target` has the degree of `space`.
std::vector<double> flux_field(const Layout& layout, const detail::SpaceArrays& space,
                               const std::vector<double>& local_values, double time,
                               const detail::SpaceArrays& target);

}  // namespace sumac::cli
