#pragma once

#include <initializer_list>
#include <vector>

#include "sumac/linalg/transposer.h"
#include "sumac/solvers/operator_ref.h"

namespace sumac::detail {

/// The entries of one column on this rank.
inline double* column(const MultiVector<double>& x, int j) { return x.columns(j, 1).view().data(); }

/// Applies operators that live on the columns of a grid to blocks in the linear-algebra layout.
class BlockOperators {
 public:
  using Block = MultiVector<double>;

  struct Image {
    OperatorRef<double> of;
    Block into;
  };

  /// Prepares for blocks of up to `n_columns`, and operators on vectors with the given layout.
  BlockOperators(const ProcessGrid& grid, const std::shared_ptr<const IndexMap>& index_map,
                 int n_columns);

  Block create_block(int n_columns) const {
    return transposer_.create_linear_algebra_block(n_columns);
  }

  /// The global index of this rank's first row of a block.
  GlobalIndex first_row() const {
    return src_.index_map()->first_owned() +
           static_cast<GlobalIndex>(transposer_.row_share().first);
  }

  /// Computes several images of one block, which is transposed only once.
  void apply(const Block& x, std::initializer_list<Image> images);

  /// Gives each grid column all columns of `x`.
  std::vector<Vector<double>> to_vectors(const Block& x);

 private:
  void apply_to_columns(OperatorRef<double> A, const Block& dst, const Block& src);

  int n_grid_columns_;
  Transposer<double> transposer_;
  /// Work blocks in the columns-rows layout. A grid of one column has no use for them, and leaves
  /// them empty.
  Block sources_;
  Block images_;
  Vector<double> src_;
  Vector<double> dst_;
};

}  // namespace sumac::detail
