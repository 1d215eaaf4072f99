#pragma once

// The flops that the log counts for a cell: each addition and multiplication of the sweeps, and
// what the kernel declares.

#include <type_traits>
#include <utility>

#include "sumac/base/detail/polynomials.h"

namespace sumac::detail {

/// Flops to apply a `LineMatrix` to one line: splitting it, the two half products, and joining.
constexpr SUMAC_FUNCTION int line_flops(int n_out, int n_in) {
  const int even_row = 2 * ((n_in + 1) / 2) - 1;
  const int odd_row = 2 * (n_in / 2) - 1;
  return 2 * (n_in / 2) + n_out / 2 * (even_row + odd_row + 2) + n_out % 2 * even_row;
}

/// Flops to interpolate one component from P to Q points per axis. Integrating costs the same.
template <int dim, class Basis>
constexpr SUMAC_FUNCTION int sweep_flops(bool with_gradient) {
  constexpr int P = Basis::n_nodes;
  constexpr int Q = Basis::n_points;
  int flops = with_gradient ? dim * power(Q, dim - 1) * line_flops(Q, Q) : 0;
  for (int done = 0; done < dim && !Basis::is_collocated; ++done)
    flops += power(Q, done) * power(P, dim - 1 - done) * line_flops(Q, P);
  return flops;
}

template <class Call, class = void>
inline constexpr bool declares_flops = false;
template <class Call>
inline constexpr bool
    declares_flops<Call, std::void_t<decltype(std::declval<Call>().kernel.flops_per_point)>> = true;

/// The member `flops_per_point` of the kernel in a call, or zero if it has none.
template <class Call>
double declared_flops([[maybe_unused]] const Call& call) {
  if constexpr (declares_flops<Call>)
    return call.kernel.flops_per_point;
  else
    return 0;
}

}  // namespace sumac::detail
