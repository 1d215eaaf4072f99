#pragma once

#include "sumac/operators/operator.h"

namespace sumac::bench {

/// The CEED bake-off operators: mass and Laplace with degree + 2 Gauss points, and Laplace on the
/// Gauss-Lobatto nodes.
enum class Problem { bp1, bp3, bp5 };

template <int degree>
struct Operators {
  static Operator<double> make(const FunctionSpace<3>& space, Problem problem, bool user_kernel,
                               MatrixFreeOptions options);
};

}  // namespace sumac::bench
