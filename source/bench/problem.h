#pragma once

#include "sumac/operators/operator.h"

namespace sumac::bench {

/// The CEED bake-off operators: mass and Laplace with degree + 2 Gauss points, and Laplace on the
/// Gauss-Lobatto nodes. On simplices, the first two take a rule that is exact to twice the degree.
/// `sip` is the symmetric interior penalty Laplacian with weak walls, and degree + 1 Gauss points.
enum class Problem { bp1, bp3, bp5, sip };

/// The options with only the geometry that the kernel reads.
inline MatrixFreeOptions options_for(Problem problem, bool user_kernel, MatrixFreeOptions options) {
  options.update_flags = !user_kernel              ? update_nothing
                         : problem == Problem::bp1 ? update_JxW_values
                                                   : update_JxW_values | update_gradients;
  return options;
}

/// The bake-off operators.
template <int degree>
struct Operators {
  static Operator<double> make(const FunctionSpace<3>& space, Problem problem, bool user_kernel,
                               MatrixFreeOptions options);
  /// To keep the build short, 2D has only the stock forms of `bp1` and `bp3`.
  static Operator<double> make(const FunctionSpace<2>& space, Problem problem, bool user_kernel,
                               MatrixFreeOptions options);
};

template <int degree>
struct SipOperators {
  static Operator<double> make(const FunctionSpace<3>& space, bool user_kernel,
                               MatrixFreeOptions options);
  /// In 2D, only the stock form is compiled.
  static Operator<double> make(const FunctionSpace<2>& space, bool user_kernel,
                               MatrixFreeOptions options);
};

}  // namespace sumac::bench
