#include "float_range.h"

#include <fmt/format.h>

#include <algorithm>

#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

using Extremes = Kokkos::MinMaxScalar<double>;

SUMAC_FUNCTION void widen(Extremes& extremes, double value) {
  const double size = std::fabs(value) < HUGE_VAL ? std::fabs(value) : HUGE_VAL;
  if (size < extremes.min_val) extremes.min_val = size;
  if (size > extremes.max_val) extremes.max_val = size;
}

/// Widens `range` to whatever `visit(i, extremes)` finds for some i below `count`.
template <class Visit>
void add_extremes(Magnitudes& range, const char* label, std::size_t count, const Visit& visit) {
  if (count == 0) return;
  Extremes found;
  Kokkos::parallel_reduce(label, detail::range(count), visit, Kokkos::MinMax<double>(found));
  range = {std::min(range.least, found.min_val), std::max(range.largest, found.max_val)};
}

Magnitudes on_all_ranks(MPI_Comm comm, const Magnitudes& range) {
  return {mpi::min(comm, range.least), mpi::max(comm, range.largest)};
}

struct MeasureEdges {
  PackView<double> shape;
  int dim;
  /// Which vectors of `shape` are the edges.
  int edges[3];

  SUMAC_FUNCTION void operator()(std::size_t batch, Extremes& extremes) const {
    for (int edge = 0; edge < dim; ++edge) {
      Simd<double> length = 0;
      for (int d = 0; d < dim; ++d) length += abs(shape(batch, 0, edges[edge] * dim + d));
      for (int lane = 0; lane < Simd<double>::width; ++lane) widen(extremes, length[lane]);
    }
  }
};

template <class Number>
struct MeasureFreeEntries {
  const Number* values;
  const Number* is_constrained;

  SUMAC_FUNCTION void operator()(std::size_t i, Extremes& extremes) const {
    if (is_constrained[i] == 0) widen(extremes, values[i]);
  }
};

/// Whether `sizes` times each length to the power `exponent` is safely within the range of float,
/// from 1e-38 to 3e38. Below, the margin is for quadrature weights and for the lesser terms of an
/// operator. Above, it is for coarser levels, where one cell may stand for all of `space`.
bool fits_float(const SpaceArrays& space, const Magnitudes& sizes, const Magnitudes& lengths,
                int exponent) {
  const double of_shortest = std::pow(lengths.least, exponent);
  const double of_longest = std::pow(lengths.largest, exponent);
  return sizes.least * std::min(of_shortest, of_longest) >= 1e-30 &&
         sizes.largest * std::max(of_shortest, of_longest) <= 1e36 / space.index_map->n_global();
}

/// A law may form a coefficient as c u^2 from a state u of this `size`. If either factor leaves the
/// range of float, the product can vanish with no trace in the diagonal. A state beyond any usual
/// units gets room for c u^3 too.
bool powers_fit_float(double size, double coefficient) {
  const double of_state = std::pow(size, size > 1e10 ? 3 : 2);
  return size == 0 || (of_state >= 1e-36 && size <= 1e18 && coefficient / of_state >= 1e-36);
}

}  // namespace

Magnitudes range_of_edge_lengths(const Domain<double>& cells) {
  const MeshArrays& mesh = *cells.space->mesh;
  Magnitudes range;
  for (const Color<double>& color : cells.colors) {
    MeasureEdges measure{color.shape, mesh.dim, {}};
    for (int d = 0; d < mesh.dim; ++d)
      if (color.cell_class == CellClass::curved)
        measure.edges[d] = mesh.cell().vertex_node(mesh.mapping_degree, mesh.cell().axis_vertex(d));
      else
        measure.edges[d] = color.cell_class == CellClass::multilinear ? 1 << d : d;
    add_extremes(range, "edge_lengths", color.n_batches, measure);
  }
  return on_all_ranks(cells.communicator(), range);
}

template <class Number>
Magnitudes range_of_free_entries(const Vector<Number>& vector,
                                 const DeviceConstraints<Number>& constraints) {
  Vector<Number> is_constrained(vector.index_map());
  constraints.fill_constrained(is_constrained, 1);
  Magnitudes range;
  add_extremes(range, "range_of_entries", vector.view().size(),
               MeasureFreeEntries<Number>{vector.view().data(), is_constrained.view().data()});
  return on_all_ranks(vector.index_map()->communicator(), range);
}

template Magnitudes range_of_free_entries(const Vector<float>&, const DeviceConstraints<float>&);
template Magnitudes range_of_free_entries(const Vector<double>&, const DeviceConstraints<double>&);

bool cells_fit_float(const SpaceArrays& space, const Magnitudes& edge_lengths) {
  return fits_float(space, {1, 1}, edge_lengths, space.mesh->dim);
}

// On cells of size h, a term matters beside the diagonal D if its coefficient is near D / h^dim for
// a mass, D / h^(dim - 1) on a face, or D / h^(dim - 2) for a stiffness, whose product with a
// volume is D h^2. So all lie between D / h^dim and D h^2, as does a term that float has already
// lost.
bool operator_fits_float(const SpaceArrays& space, const Magnitudes& edge_lengths,
                         const Magnitudes& diagonal, const std::vector<double>& vector_sizes) {
  const int dim = space.mesh->dim;
  const double h = edge_lengths.largest;
  const double least_coefficient = diagonal.least / std::pow(h, h > 1 ? dim : dim - 2);
  return fits_float(space, diagonal, edge_lengths, 2) &&
         fits_float(space, diagonal, edge_lengths, -dim) &&
         std::all_of(vector_sizes.begin(), vector_sizes.end(),
                     [&](double size) { return powers_fit_float(size, least_coefficient); });
}

double centering_factor(const Magnitudes& diagonal) {
  // No factor mends a diagonal that is zero or infinite, and the smoother says what is wrong.
  if (!std::isnormal(diagonal.largest)) return 1;
  const double least = std::isnormal(diagonal.least) ? diagonal.least : diagonal.largest;
  if (diagonal.largest / least > 1e70)
    throw SolverError(fmt::format(
        "The operator's diagonal ranges from {:.1e} to {:.1e}, which is more than multigrid can "
        "hold in single precision. Lessen the contrast of the coefficients, or use the Jacobi "
        "preconditioner.",
        least, diagonal.largest));
  return std::ldexp(1.0, -(std::ilogb(least) + std::ilogb(diagonal.largest)) / 2);
}

}  // namespace sumac::detail
