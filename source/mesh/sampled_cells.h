#pragma once

#include <vector>

#include "../base/exchange.h"
#include "forest.h"

namespace sumac::detail {

/// Our cells, and each of their ancestors whose first cell is ours, in ascending order. The ranks'
/// lists, one after the other, have each cell of each level once.
std::vector<CellKey> cells_with_ancestors(const Forest& forest);

/// The nodes of the cells of a forest and of their ancestors. They give the shape of that forest
/// and of all coarser ones, such as the levels of multigrid. All members are collective.
class SampledCells {
 public:
  /// `keys` are those of `cells_with_ancestors`, and each has `cell_size` of the `nodes`.
  SampledCells(MPI_Comm comm, std::vector<CellKey> keys, std::vector<double> nodes,
               std::size_t cell_size);

  /// The nodes of `cells`, one cell after the other. Any rank may ask for any sampled cell.
  std::vector<double> nodes_of(const std::vector<CellKey>& cells) const;

 private:
  MPI_Comm comm_;
  std::vector<CellKey> keys_;
  std::vector<double> nodes_;
  std::size_t cell_size_;
  Owners<CellKey> owners_;
};

}  // namespace sumac::detail
