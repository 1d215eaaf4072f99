#include "stretching.h"

#include <algorithm>
#include <cmath>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/mpi.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {
namespace {

// These ratios of lengths are where point smoothers were measured to begin to lose.
constexpr double stretched_aspect = 5.5;
constexpr double flat_aspect = 4.5;
constexpr double very_flat_aspect = 15;
/// Once blocks are used, they follow every direction that is this much shorter than the longest.
constexpr double short_aspect = 2.9;

/// The parallelepiped of a cell's mean edges, scaled to a longest edge of one.
template <int dim>
struct MeanEdges {
  MeanEdges(const MeshArrays& mesh, std::size_t cell) {
    const int p = mesh.mapping_degree;
    const double* nodes = mesh.geometry_nodes.data() + cell * power(p + 1, dim) * dim;
    for (int corner = 1; corner < 1 << dim; ++corner) {
      const int node = p * (corner % 2 + (p + 1) * (corner / 2 % 2 + (p + 1) * (corner / 4)));
      for (int d = 0; d < dim; ++d)
        for (int i = 0; i < dim; ++i)
          edges[d][i] += (corner >> d & 1 ? 1 : -1) * (nodes[node * dim + i] - nodes[i]);
    }
    double longest = 0;
    for (int d = 0; d < dim; ++d) longest = std::max(longest, dot(edges[d], edges[d]));
    edges = edges * (1 / std::sqrt(longest));
  }

  /// The longest edge over that along direction d, squared.
  double squared_aspect(int d) const { return 1 / dot(edges[d], edges[d]); }

  /// The longest edge over the least distance of opposite faces, squared.
  double squared_flatness() const {
    const auto normals = transpose(inverse(edges));
    double largest = 0;
    for (int d = 0; d < dim; ++d) largest = std::max(largest, dot(normals[d], normals[d]));
    return largest;
  }

  Matrix<double, dim> edges{};
};

enum { n_cells_slot, stretching_slot, n_flat_slot, n_very_flat_slot, n_slots };

template <int dim>
void add_up_shapes(const MeshArrays& mesh, double* sums) {
  sums[n_cells_slot] = mesh.n_cells;
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const MeanEdges<dim> shape(mesh, cell);
    double squared_aspect = 0;
    for (int d = 0; d < dim; ++d)
      squared_aspect = std::max(squared_aspect, shape.squared_aspect(d));
    if (squared_aspect > stretched_aspect * stretched_aspect)
      sums[stretching_slot] += std::sqrt(squared_aspect);
    const double squared_flatness = shape.squared_flatness();
    if (squared_flatness > flat_aspect * flat_aspect) ++sums[n_flat_slot];
    if (squared_flatness > very_flat_aspect * very_flat_aspect) ++sums[n_very_flat_slot];
  }
}

template <int dim>
std::vector<std::uint8_t> find_short_directions(const MeshArrays& mesh) {
  std::vector<std::uint8_t> directions(mesh.n_cells);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const MeanEdges<dim> shape(mesh, cell);
    for (int d = 0; d < dim; ++d)
      if (shape.squared_aspect(d) > short_aspect * short_aspect) directions[cell] |= 1U << d;
  }
  return directions;
}

}  // namespace

Stretching::Stretching(const MeshArrays& mesh, MPI_Comm comm) {
  double sums[n_slots] = {};
  (mesh.dim == 2 ? add_up_shapes<2> : add_up_shapes<3>)(mesh, sums);
  mpi::sum(comm, sums, n_slots);
  // A few cells are enough if they are stretched very far, so each counts with its aspect ratio.
  has_stretched_cells = sums[stretching_slot] > 0.2 * sums[n_cells_slot];
  has_flat_cells = sums[n_flat_slot] > 0.25 * sums[n_cells_slot];
  has_very_flat_cells = sums[n_very_flat_slot] > 0.25 * sums[n_cells_slot];
}

std::vector<std::uint8_t> short_directions(const MeshArrays& mesh) {
  return mesh.dim == 2 ? find_short_directions<2>(mesh) : find_short_directions<3>(mesh);
}

}  // namespace sumac::detail
