#pragma once

// Copies between Views of any layouts, inside a kernel.
//
// Kokkos's `local_deep_copy` checks no extents, and copies flat whenever both Views are contiguous,
// which permutes the entries if their layouts differ. Its team version would spread one copy over
// all cells of a GPU team.

#include "sumac/base/detail/device.h"

namespace sumac::detail {

template <class View>
inline constexpr int rank_of = static_cast<int>(View::traits::rank);

/// The offset in memory of the entry that is number `index` when the first index runs fastest.
template <class View>
SUMAC_FUNCTION std::size_t offset_of(const View& view, unsigned index) {
  std::size_t offset = 0;
  for (int r = 0; r < rank_of<View>; ++r) {
    const unsigned extent = view.extent(r);
    offset += index % extent * view.stride(r);
    index /= extent;
  }
  return offset;
}

template <class Target, class Source>
SUMAC_FUNCTION void require_same_extents(const Target& dst, const Source& src) {
  static_assert(rank_of<Target> == rank_of<Source> && rank_of<Target> >= 1 && rank_of<Target> <= 7,
                "sumac: a copy needs two Views of the same rank, from 1 to 7");
  for (int r = 0; r < rank_of<Target>; ++r)
    if (dst.extent(r) != src.extent(r)) refuse("A kernel copies between Views of other extents.");
}

/// Copies the entries that fall to one of `n_threads` threads.
template <int n_threads, class Target, class Source>
SUMAC_FUNCTION void copy_share(const Target& dst, const Source& src, unsigned thread) {
  if constexpr (n_threads == 1) {
    bool has_same_strides = true;
    for (int r = 0; r < rank_of<Target>; ++r) has_same_strides &= dst.stride(r) == src.stride(r);
    if (has_same_strides || !dst.span_is_contiguous() || !src.span_is_contiguous())
      return Kokkos::Experimental::local_deep_copy(dst, src);
  }
  for (unsigned i = thread; i < dst.size(); i += n_threads)
    dst.data()[offset_of(dst, i)] = src.data()[offset_of(src, i)];
}

template <int n_threads, class Target>
SUMAC_FUNCTION void fill_share(const Target& dst, const typename Target::value_type& value,
                               [[maybe_unused]] unsigned thread) {
  static_assert(rank_of<Target> >= 1 && rank_of<Target> <= 7,
                "sumac: a fill needs a View of rank 1 to 7");
  if constexpr (n_threads == 1)
    Kokkos::Experimental::local_deep_copy(dst, value);
  else
    for (unsigned i = thread; i < dst.size(); i += n_threads) dst.data()[offset_of(dst, i)] = value;
}

/// `T` with a `*` for each rank.
template <class T, int rank>
struct Pointers {
  using type = typename Pointers<T*, rank - 1>::type;
};
template <class T>
struct Pointers<T, 0> {
  using type = T;
};

}  // namespace sumac::detail
