// Each macro makes one mistake in a law, which the compiler must explain with one error.

#include <algorithm>
#include <cmath>

#include "sumac/problems/low_storage_runge_kutta.h"
#include "sumac/problems/nonlinear_problem.h"

struct Law {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u,
                           [[maybe_unused]] const At& at) const {
    U k = u;
#if defined(CALLS_STD_EXP)
    k = std::exp(u);
#elif defined(CALLS_STD_POW)
    k = std::pow(u, 2) + std::sqrt(dot(grad_u, grad_u));
#elif defined(BRANCHES_WITH_IF)
    if (u > 0) k = 1;
#elif defined(BRANCHES_WITH_CONDITIONAL)
    k = u > 0 ? u : 1;
#elif defined(CALLS_STD_MAX)
    k = std::max(u, -u);
#elif defined(ASKS_FOR_NORMAL_IN_CELL)
    k = at.normal()[0];
#endif
    return k * grad_u;
  }

  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const {
    return u / at.cell_size() * trace(at.metric());
  }
};

struct Memory {
  template <class U, class At>
  SUMAC_FUNCTION auto next_history(const U& u, const At& at) const {
    return max(u, at.coefficient());
  }

  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& u, const At& at) const {
    return next_history(u, at);
  }
};

void build(const sumac::MatrixFree<sumac::Element<2, 2>>& matrix_free) {
#ifdef ASKS_FOR_SIZE_ON_FACE
  const sumac::NonlinearProblem problem(matrix_free, sumac::boundary_physics({}, Law{}));
#elif defined(LACKS_NUMERICAL_FLUX)
  const sumac::MatrixFree<sumac::DiscontinuousElement<2, 1>> broken(
      sumac::discontinuous_space(matrix_free.space().mesh(), 1));
  const sumac::NonlinearProblem problem(sumac::WithJacobi(), broken, sumac::physics(Law{}));
#elif defined(LOSES_HISTORY)
  const sumac::MatrixFree<sumac::DiscontinuousElement<2, 1>> broken(
      sumac::discontinuous_space(matrix_free.space().mesh(), 1));
  const sumac::LowStorageRungeKutta stepper(broken,
                                            sumac::physics(Memory{}, broken.create_point_data()));
#else
  const sumac::NonlinearProblem problem(matrix_free, sumac::physics(Law{}));
#endif
}
