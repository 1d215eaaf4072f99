// A steady problem has no use for a capacity. All its multigrid levels must give one error in all.

#include "sumac/problems/capacity.h"

#include "sumac/operators/helmholtz.h"
#include "sumac/problems/nonlinear_problem.h"

void make_problem(const sumac::MatrixFree<sumac::Element<2, 2>>& matrix_free) {
  const sumac::NonlinearProblem problem(matrix_free, sumac::laplace(), sumac::capacity(2));
}
