#pragma once

#include <vector>

#include "sumac/operators/operator.h"

namespace sumac {

/// One rank's rows of a distributed square matrix, compressed, on the host. Row i belongs to owned
/// entry i of a vector, and so is the global row `first_owned() + i` of the vector's `IndexMap`.
struct CsrMatrix {
  /// Row i has the entries from `row_starts[i]` up to `row_starts[i + 1]`.
  std::vector<std::size_t> row_starts;
  /// Global indices, which ascend in each row.
  std::vector<GlobalIndex> columns;
  std::vector<double> values;
};

/// The matrix that `A.vmult` applies, with the identity on constrained rows and columns. Each row
/// has its diagonal entry, and two nodes couple in all their components or in none, so entries may
/// be zero. Two fields of a `MixedSpace` that do not couple have no entries. With a term on
/// interior faces, a pair of nodes whose entries are all zero is left out too. Throws a SolverError
/// if an entry is not finite. Collective.
CsrMatrix assemble(const Operator<double>& A);

}  // namespace sumac
