#pragma once

#include "sparse_matrix.h"
#include "sumac/operators/operator.h"

namespace sumac::detail {

/// Collective. The matrix of `assemble_share`, with its diagonal multiplied by 1 + `shift`, and all
/// entries by `factor`. Throws if an entry is not finite.
template <class Number>
SparseMatrix<double> checked_matrix(const Operator<Number>& A, double shift = 0, double factor = 1);

/// A rank's share of an assembled matrix, in memory that the host's libraries can read.
struct MatrixOnHost {
  template <class T>
  using Array = Kokkos::View<T*, Kokkos::HostSpace>;

  MatrixOnHost(const IndexMap& layout, const SparseMatrix<double>& matrix);

  /// Collective. The checked matrix of an operator on any number of fields. Its `map` has the owned
  /// entries of the operator's vectors, and the ghosts of all fields `with_ghost_cells`.
  explicit MatrixOnHost(const Operator<double>& A);

  MatrixShare share() const {
    return {map, map->n_local(), starts.data(), columns.data(), values.data()};
  }

  const IndexMap* map;
  Array<std::size_t> starts;
  Array<LocalIndex> columns;
  Array<double> values;

 private:
  /// What `map` points to, for the matrix of an operator.
  std::shared_ptr<const IndexMap> joint_map_;
};

}  // namespace sumac::detail
