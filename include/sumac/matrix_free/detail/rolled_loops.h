#pragma once

// GCC unrolls each loop of two steps that it is told not to unroll. At degree 1, the loops over a
// cell's nodes or points would then hold up to eight copies of their body. Copies of a short body
// pay, but those of a long one run slower, and take most of a file's compile time.

#include "sumac/matrix_free/detail/team.h"

namespace sumac::detail {

/// Whether a CPU's loops of `n` steps along each axis must be kept from unrolling.
template <class Element, int n>
inline constexpr bool stays_rolled = !on_gpu && n == 2 && Element::n_components * Element::dim > 4;

/// Like `team.for_each_line<n, n>(visit)`, but as a single loop where `stays_rolled` asks for it.
template <class Element, int n, class Team, class Visit>
SUMAC_FUNCTION void for_each_line(const Team& team, const Visit& visit) {
  if constexpr (stays_rolled<Element, n> && Team::dim == 3)
    team.template for_each_line<4, 1>([&](int line, int /*zero*/) { visit(line % 2, line / 2); });
  else
    team.template for_each_line<n, n>(visit);
}

/// `n`, as the bound of a loop along a line, but hidden from the optimizer if that stays rolled.
template <class Element, int n>
SUMAC_FUNCTION int line_length() {
  int length = n;
#ifndef KOKKOS_ENABLE_CUDA
  if constexpr (stays_rolled<Element, n>) asm("" : "+r"(length));
#endif
  return length;
}

}  // namespace sumac::detail
