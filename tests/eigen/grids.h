#pragma once

#include <vector>

#include "sumac/base/mpi.h"
#include "sumac/linalg/process_grid.h"

namespace sumac::testing {

/// Every grid that the ranks can form, from one column to one row.
inline std::vector<ProcessGrid> all_grids() {
  const int n_ranks = mpi::size(MPI_COMM_WORLD);
  std::vector<ProcessGrid> grids;
  for (int n_columns = 1; n_columns <= n_ranks; ++n_columns)
    if (n_ranks % n_columns == 0) grids.emplace_back(n_ranks / n_columns, n_columns);
  return grids;
}

}  // namespace sumac::testing
