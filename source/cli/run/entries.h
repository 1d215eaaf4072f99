#pragma once

// Loops over the entries of vectors, on the device. Those that return a number are collective.

#include "sumac/linalg/vector.h"

namespace sumac::cli {

inline auto entries_of(const Vector<double>& vector) {
  return Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::size_t>>(0,
                                                                             vector.view().size());
}

double sum_of_magnitudes(const Vector<double>& vector);

/// The largest entry minus the least, among those for which `selection` is null or not zero. It is
/// zero if there are none.
double spread(const Vector<double>& vector, const Vector<double>* selection = nullptr);

}  // namespace sumac::cli
