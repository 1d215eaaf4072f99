#pragma once

// A CPU works on a short row of numbers in pieces that fit its registers. Compilers do not
// vectorize it by themselves if the row's length is odd.

#include <cstring>
#include <utility>

#include "sumac/base/simd.h"

namespace sumac::detail {

template <class Number, int size>
struct ShortRegister {
#ifndef KOKKOS_ENABLE_CUDA
  using type [[gnu::vector_size(size * sizeof(Number))]] = Number;
#endif
};
template <class Number>
struct ShortRegister<Number, 1> {
  using type = Number;
};

/// The entries of a row from `first` on. `size` is a power of two.
template <class Number, int first, int size>
struct RowPiece {
  using Register = typename ShortRegister<Number, size>::type;

  static Register load(const Number* row) {
    Register entries;
    std::memcpy(&entries, row + first, sizeof entries);
    return entries;
  }
  static void store(Number* row, Register entries) {
    std::memcpy(row + first, &entries, sizeof entries);
  }

  /// This piece of the row whose entry e is `entry(e)`.
  template <class Function>
  static Register generate(const Function& entry) {
    return generate(entry, std::make_integer_sequence<int, size>());
  }

 private:
  template <class Function, int... i>
  static Register generate(const Function& entry, std::integer_sequence<int, i...> /*places*/) {
    return Register{entry(first + i)...};
  }
};

/// Calls `visit` with each `RowPiece` of a row.
template <class Number, int length, int first = 0, int size = Simd<Number>::width, class Visit>
void for_each_piece([[maybe_unused]] const Visit& visit) {
  if constexpr (first + size <= length) {
    visit(RowPiece<Number, first, size>());
    for_each_piece<Number, length, first + size, size>(visit);
  } else if constexpr (first < length) {
    for_each_piece<Number, length, first, size / 2>(visit);
  }
}

}  // namespace sumac::detail
