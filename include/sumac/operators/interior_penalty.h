#pragma once

#include "sumac/operators/detail/interior_penalty_form.h"

namespace sumac {

/// The symmetric interior penalty form of -div(k grad u), which acts on every component alike and
/// needs no update flags. With the jump [u] and the mean {u} across a face, it is
///
///     (k grad u, grad v) + <k penalty [u], [v]> - <k {du/dn}, [v]> - <k [u], {dv/dn}>.
///
/// The penalty is `penalty_factor` degree (degree + 1) times the mean of 1 / `cell_size`. A factor
/// of one is enough only for cells with right angles, and badly skewed ones need more than two to
/// keep the operator definite.
///
/// k may jump at a face: each cell extrapolates its own to there, and the terms take the harmonic
/// mean of the two. The mean in the penalty then weights each side by the other one's k.
///
/// The faces in `walls` take part with their one side, which makes u zero there, or what
/// `weak_dirichlet` says. The rest of the boundary has no flux. On a continuous space only the
/// walls remain, as in Nitsche's method.
///
/// `k` is a number, `std::cref(variable)`, or a positive `coefficient` or `PointData` of the cells.
template <class K = double>
auto interior_penalty_laplace(const K& k = 1.0, Dirichlet walls = dirichlet_everywhere(),
                              double penalty_factor = 2) {
  return detail::InteriorPenaltyForm<detail::CapturedCoefficient<K>>{
      {}, detail::capture_coefficient(k), std::move(walls), penalty_factor};
}

}  // namespace sumac
