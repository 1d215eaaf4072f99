#include "sumac/solvers/richardson.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lanczos.h"
#include "linear_solve.h"
#include "sumac/base/error.h"

namespace sumac {

template <class Number>
void Richardson<Number>::improve(detail::LinearSolve<Number>& solve) {
  if (damping) {
    if (!std::isfinite(*damping) || *damping == 0)
      throw InputError(fmt::format(
          "Richardson: the damping is {}. Give a finite value other than zero, or none.",
          *damping));
    damping_used_ = *damping;
  } else if (solve.progress.iterations() == 0) {
    const auto spectrum = detail::estimate_spectrum(solve.A, solve.preconditioner, 10, solve.work);
    if (spectrum.failure) return solve.progress.stop(*spectrum.failure);
    // The best damping is 2 / (smallest + largest). Only too low a `largest` can make it diverge.
    damping_used_ = 2 / (std::max(spectrum.smallest, 0.0) + 1.2 * spectrum.largest);
  }
  Vector<Number>& correction = solve.work[0];
  solve.precondition(correction, solve.r);
  solve.x.add(damping_used_, correction);
  solve.progress.advance(solve.compute_residual());
}

template class Richardson<float>;
template class Richardson<double>;

}  // namespace sumac
