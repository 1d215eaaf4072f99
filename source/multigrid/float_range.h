#pragma once

// Tells whether the kernels of the multigrid levels can compute in float.

#include <cmath>
#include <vector>

#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// The extremes of some absolute values. Without any values, the first exceeds the second.
struct Magnitudes {
  double least = HUGE_VAL;
  double largest = 0;
};

/// Collective. The range of the lengths of the edges at the first vertex of each cell.
Magnitudes range_of_edge_lengths(const Domain<double>& cells);

/// Collective. The range of the entries that are not constrained. NaN counts as infinite.
template <class Number>
Magnitudes range_of_free_entries(const Vector<Number>& vector,
                                 const DeviceConstraints<Number>& constraints);

/// Whether the geometry fits into float, on the finest level `space` and on all that are coarser.
bool cells_fit_float(const SpaceArrays& space, const Magnitudes& edge_lengths);

/// Whether the coefficients of an operator fit into float, and so do their products with the
/// geometry and with the vectors that its kernels read, as far as its diagonal tells.
bool operator_fits_float(const SpaceArrays& space, const Magnitudes& edge_lengths,
                         const Magnitudes& diagonal, const std::vector<double>& vector_sizes);

/// The power of two that centers a diagonal on one. Throws if no factor makes it fit into float.
double centering_factor(const Magnitudes& diagonal);

}  // namespace sumac::detail
