#pragma once

// The scratch that a kernel asks for with `scratch_per_point` and `scratch_per_cell`.

#include <type_traits>

#include "sumac/base/detail/polynomials.h"

namespace sumac::detail {

/// The user's scratch memory for one batch of cells.
template <class Value>
struct OwnScratch {
  Value* begin = nullptr;
  int size = 0;
  mutable int n_taken = 0;
};

template <class Call, class = void>
inline constexpr int asked_per_point = 0;
template <class Call>
inline constexpr int
    asked_per_point<Call, std::void_t<decltype(decltype(Call::kernel)::scratch_per_point)>> =
        decltype(Call::kernel)::scratch_per_point;

template <class Call, class = void>
inline constexpr int asked_per_cell = 0;
template <class Call>
inline constexpr int
    asked_per_cell<Call, std::void_t<decltype(decltype(Call::kernel)::scratch_per_cell)>> =
        decltype(Call::kernel)::scratch_per_cell;

/// How many numbers of scratch the kernel in a `KernelCall` wants for each cell.
template <class Team, class Call>
constexpr int own_scratch_size() {
  constexpr int size = asked_per_point<Call> * Team::n_points + asked_per_cell<Call>;
  // A CPU keeps them on its stack, as packs of up to 64 bytes.
  static_assert(size >= 0 && size <= 32768,
                "sumac: a kernel can have up to 32768 numbers of scratch for each cell");
  return size;
}

}  // namespace sumac::detail
