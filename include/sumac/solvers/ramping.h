#pragma once

#include "sumac/solvers/newton.h"

namespace sumac {
namespace detail {

/// `solve` runs `newton` on `u`.
NewtonResult ramp(Newton& newton, Vector<double>& u, const std::function<void(double)>& set_share,
                  const std::function<NewtonResult()>& solve);

}  // namespace detail

/// Solves a problem that is too hard for Newton's method from the guess in `u`, by way of easier
/// ones. `set_share` gives the problem a share, from 0 to 1, of what makes it hard, such as the
/// density of a flow. This solves for 0 and then for 1, with shares in between wherever Newton
/// falters.
///
/// The rule of `newton` holds for the shares 0 and 1. For 1, it is relative to the residual that
/// the solution for 0 has there. The counts are those of all solves. After a failure, `u` belongs
/// to the last share that was set. Collective.
template <class Problem>
[[nodiscard]] NewtonResult solve_by_ramping(Newton& newton, Problem& problem, Vector<double>& u,
                                            const std::function<void(double share)>& set_share) {
  return detail::ramp(newton, u, set_share, [&] { return newton.solve(problem, u); });
}

}  // namespace sumac
