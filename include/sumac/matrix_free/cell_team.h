#pragma once

#include "sumac/matrix_free/detail/local_copy.h"
#include "sumac/matrix_free/point_data.h"

namespace sumac {

/// The threads that run a kernel on one cell or face: one on a CPU, and on a GPU one for each line
/// of points, or for each point of a simplex. It hands out cell-local Views, and copies and fills
/// Views of rank 1 to 7 and of any layouts. The two Views of a copy must have the same extents, and
/// must not overlap.
///
/// A kernel asks for scratch with `static constexpr int scratch_per_point` or `scratch_per_cell`,
/// or both, which count numbers.
template <class Cell>
class CellTeam {
 public:
  /// One number for each cell of the batch.
  using Value = typename Cell::Value;
  template <int rank, class Layout>
  using View = Kokkos::View<typename detail::Pointers<Value, rank>::type, Layout, MemorySpace,
                            Kokkos::MemoryUnmanaged>;

  /// The number of quadrature points of the cell, which `q.index` counts.
  static constexpr int n_points = Cell::Team::n_points;

  SUMAC_FUNCTION explicit CellTeam(const Cell& cell) : cell_(cell) {}

  /// The next piece of the kernel's scratch, with undefined entries. Call it outside
  /// `for_each_q_point` and `once`.
  template <class Layout = Kokkos::LayoutLeft, class... Extents>
  SUMAC_FUNCTION View<sizeof...(Extents), Layout> scratch(Extents... extents) const {
    const auto& own = cell_.own_scratch;
    const int first = own.n_taken;
    own.n_taken += (static_cast<int>(extents) * ...);
    if (own.n_taken > own.size || ((static_cast<int>(extents) < 0) || ...))
      detail::refuse("A kernel takes more scratch than it has. Raise its scratch_per_point.");
    return View<sizeof...(Extents), Layout>(own.begin + first, std::size_t(extents)...);
  }

  /// This cell's part of point data, at (point, indices...). The entries of a point form a
  /// row-major array with the `extents`, whose product must be their number. Write to the View only
  /// with the functions below, which keep a GPU's spare threads from writing.
  template <class Number, class... Extents>
  SUMAC_FUNCTION View<1 + sizeof...(Extents), Kokkos::LayoutStride> view(
      const PointHandle<Number, n_points>& data, Extents... extents) const {
    const int n_entries = data.n_entries();
    if ((1 * ... * static_cast<int>(extents)) != n_entries)
      detail::refuse("The extents of a View of PointData do not multiply to its entries.");
    const std::size_t all_extents[] = {std::size_t{n_points}, std::size_t(extents)...};
    Kokkos::LayoutStride layout(std::size_t{n_points},
                                detail::pack_offset(n_points, n_entries, 0, 1, 0));
    std::size_t stride = detail::pack_offset(n_points, n_entries, 0, 0, 1);
    for (int r = sizeof...(Extents); r > 0; --r) {
      layout.dimension[r] = all_extents[r];
      layout.stride[r] = stride;
      stride *= all_extents[r];
    }
    return View<1 + sizeof...(Extents), Kokkos::LayoutStride>(data.of_batch(cell_.batch), layout);
  }

  // All threads must reach the next four functions, as they must reach `evaluate`. Each waits for
  // the team before and after its work.

  template <class Target, class Source>
  SUMAC_FUNCTION void copy(const Target& dst, const Source& src) const {
    detail::require_same_extents(dst, src);
    barrier();
    if (may_write(dst.data())) detail::copy_share<n_threads>(dst, src, cell_.team.thread());
    barrier();
  }

  template <class Target>
  SUMAC_FUNCTION void fill(const Target& dst, const typename Target::value_type& value) const {
    barrier();
    if (may_write(dst.data())) detail::fill_share<n_threads>(dst, value, cell_.team.thread());
    barrier();
  }

  /// Has one thread call `work()`.
  template <class Work>
  SUMAC_FUNCTION void once(const Work& work) const {
    barrier();
    if (cell_.team.thread() == 0) work();
    barrier();
  }

  /// Waits for the team. Each thread then sees what the others have written.
  SUMAC_FUNCTION void barrier() const { cell_.team.barrier(); }

  // The calling thread runs the next two functions alone, inside `for_each_q_point` or `once`.

  template <class Target, class Source>
  SUMAC_FUNCTION void thread_copy(const Target& dst, const Source& src) const {
    detail::require_same_extents(dst, src);
    if (may_write(dst.data())) detail::copy_share<1>(dst, src, 0);
  }

  template <class Target>
  SUMAC_FUNCTION void thread_fill(const Target& dst,
                                  const typename Target::value_type& value) const {
    if (may_write(dst.data())) detail::fill_share<1>(dst, value, 0);
  }

 private:
  static constexpr int n_threads = Cell::Team::n_threads;

  /// The spare threads of a GPU team repeat a cell, and may write only what is theirs alone.
  SUMAC_FUNCTION bool may_write(const void* address) const {
    if (cell_.n_lanes > 0) return true;
    const auto& own = cell_.own_scratch;
    const std::uintptr_t distance =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(own.begin);
    return distance < own.size * sizeof(Value) || detail::is_thread_local(address);
  }

  const Cell& cell_;
};

}  // namespace sumac
