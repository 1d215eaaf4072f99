#pragma once

#include <string>

#include "sumac/base/simd.h"

namespace sumac::detail {

/// SIMD packs at (batch, point, entry), each with one number for each cell of the batch. The
/// strides suit the back end; see `pack_offset`.
template <class Number>
using PackView = Kokkos::View<Simd<Number>***, Kokkos::LayoutStride, MemorySpace>;

/// The place of a pack in a `PackView`. A CPU reads one stream, point after point. On a GPU
/// neighbouring threads take neighbouring points of one entry.
constexpr SUMAC_FUNCTION std::size_t pack_offset(int n_points, int n_entries, std::size_t batch,
                                                 std::size_t point, std::size_t entry) {
  return batch * (n_points * n_entries) +
         (on_gpu ? point + entry * n_points : point * n_entries + entry);
}

template <class Number>
PackView<Number> allocate_packs(const std::string& label, std::size_t n_batches, int n_points,
                                int n_entries) {
  const auto stride = [&](int batch, int point, int entry) {
    return pack_offset(n_points, n_entries, batch, point, entry);
  };
  return allocate_view<PackView<Number>>(
      label, Kokkos::LayoutStride(n_batches, stride(1, 0, 0), n_points, stride(0, 1, 0), n_entries,
                                  stride(0, 0, 1)));
}

}  // namespace sumac::detail
