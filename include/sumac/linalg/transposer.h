#pragma once

#include <memory>

#include "sumac/linalg/multi_vector.h"
#include "sumac/linalg/process_grid.h"

namespace sumac {
namespace detail {
template <class Scalar>
class TransposePlan;
}

enum class TransposeAlgorithm {
  /// The ranks of a grid row all exchange at once.
  all_to_all,
  /// The ranks of a grid row take turns to gather their columns, or to scatter them.
  gatherv
};

/// The consecutive rows or columns that fall to one rank.
template <class Index>
struct Share {
  Index first;
  Index count;
};

/// Moves a block between two layouts on a grid of R x C ranks. All calls are collective.
///
/// In the columns-rows layout, each grid column holds a share of the columns, and spreads their
/// rows over its R ranks. The linear-algebra layout splits each such rank's rows C ways along its
/// grid row, and gives every rank all columns.
template <class Scalar>
class Transposer {
 public:
  /// This rank has `n_local_rows` in the columns-rows layout, as must all of its grid row. Each
  /// `n_components` consecutive rows stay together. A block may have up to `n_columns`.
  Transposer(const ProcessGrid& grid, std::size_t n_local_rows, int n_columns, int n_components = 1,
             TransposeAlgorithm algorithm = TransposeAlgorithm::all_to_all);
  Transposer(Transposer&&) noexcept;
  Transposer& operator=(Transposer&&) noexcept;
  ~Transposer();

  /// Which of its `n_local_rows` this rank keeps in the linear-algebra layout.
  Share<std::size_t> row_share() const;
  /// Which of a block's `n_columns` this rank has in the columns-rows layout.
  Share<int> column_share(int n_columns) const;

  /// A block of zeros on all ranks of the grid.
  MultiVector<Scalar> create_linear_algebra_block(int n_columns) const;
  /// This grid column's share of a block of zeros, on the ranks of that column.
  MultiVector<Scalar> create_columns_rows_block(int n_columns) const;

  void to_columns_rows(MultiVector<Scalar>& dst, const MultiVector<Scalar>& src);
  void to_linear_algebra(MultiVector<Scalar>& dst, const MultiVector<Scalar>& src);

 private:
  std::unique_ptr<detail::TransposePlan<Scalar>> plan_;
};

}  // namespace sumac
