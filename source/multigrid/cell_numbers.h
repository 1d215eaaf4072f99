#pragma once

// Converts between data at the points or nodes of a domain and an array with a number for each cell
// of the mesh. Domains with different quadratures and cell orders share data that way.

#include "sumac/matrix_free/detail/stored_tangent.h"
#include "sumac/matrix_free/point_data.h"

namespace sumac::detail {

using CellNumbers = DeviceArray<double>;

/// The means of some entries of `part`, which is on the points of `domain`, over each reference
/// cell. They are stored as [cell][n_entries].
template <class Number>
CellNumbers mean_in_cells(const Domain<Number>& domain, const TangentPart<Number>& part,
                          int first_entry = 0, int n_entries = 1);

/// The ratio of the largest to the least value of positive data in each cell.
CellNumbers contrast_in_cells(const PointData<double>& data);

/// The largest magnitude at the nodes of each cell. `vector` has passed `prepare_input`.
CellNumbers largest_in_cells(const Domain<double>& domain, const Vector<double>& vector);

/// Collective. The largest of the numbers on all ranks, and at least zero.
double largest_of(const CellNumbers& numbers, MPI_Comm comm);

/// Sets an entry at all points of each cell.
void fill_cells(const PointData<double>& data, int entry, const CellNumbers& numbers);

}  // namespace sumac::detail
