#pragma once

#include <type_traits>

#include "sumac/base/detail/device.h"
#include "sumac/matrix_free/detail/compact_row.h"
#include "sumac/matrix_free/detail/pack_view.h"

namespace sumac::detail {

/// On curved cells a GPU is bound by loading J^-1. So in 3D and in double precision it
/// stores the rows as `CompactRow`s.
template <class Number>
constexpr SUMAC_FUNCTION bool has_compact_jacobians(int dim) {
  return on_gpu && dim == 3 && std::is_same_v<Number, double>;
}

/// The compact J^-1 at the points of one cell. Neighbouring threads read neighbouring points, so
/// the rows lie as [word][point], and then as [half word][point].
class CompactJacobians {
 public:
  /// The doubles that are allocated for each point. Half of the last is never read.
  static constexpr int n_entries = 8;

  SUMAC_FUNCTION CompactJacobians(void* cells, int n_points, std::size_t cell)
      : words_(static_cast<CompactRow::Bits*>(cells) + cell * (n_points * n_entries)),
        n_points_(n_points) {}

  SUMAC_FUNCTION Tensor<double, 3> row(std::size_t point, int d) const {
    return CompactRow{load_constant(word(point, 2 * d)), load_constant(word(point, 2 * d + 1)),
                      load_constant(half_word(point, d))}
        .expanded();
  }

  SUMAC_FUNCTION void set_row(std::size_t point, int d, const Tensor<double, 3>& values) const {
    const CompactRow row = CompactRow::of(values);
    *word(point, 2 * d) = row.first;
    *word(point, 2 * d + 1) = row.second;
    *half_word(point, d) = row.third;
  }

  template <class Team>
  SUMAC_FUNCTION void prefetch(const Team& team) const {
    team.prefetch(reinterpret_cast<const typename Team::Value*>(words_), 15 * n_points_ / 2);
  }

 private:
  SUMAC_FUNCTION CompactRow::Bits* word(std::size_t point, int i) const {
    return words_ + point + i * n_points_;
  }
  SUMAC_FUNCTION std::uint32_t* half_word(std::size_t point, int i) const {
    return reinterpret_cast<std::uint32_t*>(word(0, 6)) + point + i * n_points_;
  }

  CompactRow::Bits* words_;
  int n_points_;
};

/// A View of J^-1 that gives the same entries whether it holds them as `CompactJacobians` or not.
struct ExpandingView : PackView<double> {
  ExpandingView() = default;
  ExpandingView(const PackView<double>& view) : PackView<double>(view) {}

  SUMAC_FUNCTION Simd<double> operator()(std::size_t batch, std::size_t point, int entry) const {
    if (extent(2) != CompactJacobians::n_entries)
      return PackView<double>::operator()(batch, point, entry);
    const auto row = CompactJacobians(data(), extent(1), batch).row(point, entry / 3);
    return entry % 3 == 0 ? row[0] : entry % 3 == 1 ? row[1] : row[2];
  }
};

/// J^-1 at (batch, point, d * dim + e).
template <class Number>
using JacobianView =
    std::conditional_t<has_compact_jacobians<Number>(3), ExpandingView, PackView<Number>>;

/// Allocates J^-1 at each point, in the format that `compute_point_geometry` writes.
template <class Number>
JacobianView<Number> allocate_jacobians(std::size_t n_batches, int n_points, int dim) {
  return allocate_packs<Number>(
      "inv_jacobian", n_batches, n_points,
      has_compact_jacobians<Number>(dim) ? CompactJacobians::n_entries : dim * dim);
}

}  // namespace sumac::detail
