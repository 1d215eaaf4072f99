#pragma once

#include "host_matrix.h"
#include "sumac/operators/operator.h"

namespace sumac::detail {

/// The matrix of an operator, where the host's libraries can read it.
struct MatrixOnHost {
  template <class T>
  using Array = Kokkos::View<T*, Kokkos::HostSpace>;

  /// Collective. The diagonal is multiplied by 1 + `shift`, and all entries by `factor`. Throws if
  /// an entry is not finite.
  template <class Number>
  explicit MatrixOnHost(const Operator<Number>& A, double shift = 0, double factor = 1);

  MatrixShare share() const {
    return {map, map->n_local(), starts.data(), columns.data(), values.data()};
  }

  const IndexMap* map;
  Array<std::size_t> starts;
  Array<LocalIndex> columns;
  Array<double> values;
};

}  // namespace sumac::detail
