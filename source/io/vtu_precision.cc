#include "vtu_precision.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Whether numbers up to this magnitude become floats with at most this error.
bool rounds_within(double magnitude, double error) {
  using Limits = std::numeric_limits<float>;
  // Below the smallest normal float the spacing shrinks no further.
  return magnitude <= Limits::max() &&
         std::max<double>(magnitude, Limits::min()) * Limits::epsilon() / 2 <= error;
}

/// The least distance between two of a cell's vertices.
double least_distance(const std::array<const double*, 8>& vertices, const ReferenceCell& cell) {
  double least = std::numeric_limits<double>::infinity();
  for (int v = 1; v < cell.n_vertices(); ++v)
    for (int w = 0; w < v; ++w) {
      double square = 0;
      for (int d = 0; d < cell.dim; ++d)
        square += (vertices[v][d] - vertices[w][d]) * (vertices[v][d] - vertices[w][d]);
      least = std::min(least, square);
    }
  return std::sqrt(least);
}

using Extremes = Kokkos::MinMax<double>;

/// Finds the least and the largest value. It passes over NaNs, which a float holds as well as a
/// double.
struct FindExtremes {
  const double* values;
  int stride;

  SUMAC_FUNCTION void operator()(std::size_t i, Extremes::value_type& extremes) const {
    const double value = values[i * stride];
    if (value < extremes.min_val) extremes.min_val = value;
    if (value > extremes.max_val) extremes.max_val = value;
  }
};

}  // namespace

bool floats_hold_points(MPI_Comm comm, const MeshArrays& mesh, int order) {
  const ReferenceCell reference = mesh.cell();
  bool holds = true;
  for (std::size_t cell = 0; cell < mesh.n_cells && holds; ++cell) {
    const double* nodes = geometry_of(mesh, cell);
    double magnitude = 0;
    for (int i = 0; i < mesh.nodes_per_cell() * mesh.dim; ++i)
      magnitude = std::max(magnitude, std::abs(nodes[i]));
    std::array<const double*, 8> vertices{};
    for (int v = 0; v < reference.n_vertices(); ++v)
      vertices[v] = nodes + reference.vertex_node(mesh.mapping_degree, v) * mesh.dim;
    holds = rounds_within(magnitude, 1e-2 * least_distance(vertices, reference) / order);
  }
  return mpi::min(comm, holds ? 1 : 0) == 1;
}

bool floats_hold_field(MPI_Comm comm, const DeviceArray<double>& values, int width) {
  for (int c = 0; c < width; ++c) {
    Extremes::value_type extremes;
    Kokkos::parallel_reduce("find_extremes", range(values.size() / width),
                            FindExtremes{values.size() > 0 ? values.data() + c : nullptr, width},
                            Extremes(extremes));
    const double low = mpi::min(comm, extremes.min_val);
    const double high = mpi::max(comm, extremes.max_val);
    const double magnitude = std::max(-low, high);
    if (magnitude <= 0) continue;
    // Interpolation leaves a constant with round-off, which is not worth keeping.
    const bool is_constant = high - low <= 1e-13 * magnitude;
    if (!rounds_within(magnitude, 1e-3 * (is_constant ? magnitude : high - low))) return false;
  }
  return true;
}

}  // namespace sumac::detail
