#include "stretching.h"

#include <algorithm>
#include <cmath>

#include "../base/scramble.h"
#include "sumac/base/detail/polynomials.h"
#include "sumac/base/mpi.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {
namespace {

// From these ratios of lengths on, point smoothers take several times their usual iterations.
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

  bool is_short(int d) const { return squared_aspect(d) > short_aspect * short_aspect; }

  /// The longest edge over the least distance of opposite faces, squared.
  double squared_flatness() const {
    const auto normals = transpose(inverse(edges));
    double largest = 0;
    for (int d = 0; d < dim; ++d) largest = std::max(largest, dot(normals[d], normals[d]));
    return largest;
  }

  Matrix<double, dim> edges{};
};

/// The first three count the cells by their number of short directions.
enum { aspect_slot = 3, squared_aspect_slot, n_flat_slot, n_very_flat_slot, n_slots };

template <int dim>
void add_up_shapes(const MeshArrays& mesh, double* sums) {
  constexpr std::size_t sample_size = 20000;
  const std::size_t stride = mesh.n_cells / sample_size + 1;
  for (std::size_t first = 0; first < mesh.n_cells; first += stride) {
    // One cell stands for its run. A fixed place in each could miss a pattern of the mesh.
    const std::size_t count = std::min<std::size_t>(stride, mesh.n_cells - first);
    const MeanEdges<dim> shape(mesh, first + (scramble(first) >> 32) % count);
    double squared_aspect = 0;
    int n_short = 0;
    for (int d = 0; d < dim; ++d) {
      squared_aspect = std::max(squared_aspect, shape.squared_aspect(d));
      if (shape.is_short(d)) ++n_short;
    }
    sums[std::min(n_short, dim - 1)] += count;
    if (squared_aspect > stretched_aspect * stretched_aspect) {
      sums[aspect_slot] += count * std::sqrt(squared_aspect);
      sums[squared_aspect_slot] += count * squared_aspect;
    }
    const double squared_flatness = shape.squared_flatness();
    if (squared_flatness > flat_aspect * flat_aspect) sums[n_flat_slot] += count;
    if (squared_flatness > very_flat_aspect * very_flat_aspect) sums[n_very_flat_slot] += count;
  }
}

template <int dim>
std::vector<std::uint8_t> find_short_directions(const MeshArrays& mesh) {
  std::vector<std::uint8_t> directions(mesh.n_cells);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const MeanEdges<dim> shape(mesh, cell);
    for (int d = 0; d < dim; ++d)
      if (shape.is_short(d)) directions[cell] |= 1U << d;
  }
  return directions;
}

}  // namespace

Stretching::Stretching(const MeshArrays& mesh, MPI_Comm comm) {
  double sums[n_slots] = {};
  (mesh.dim == 2 ? add_up_shapes<2> : add_up_shapes<3>)(mesh, sums);
  mpi::sum(comm, sums, n_slots);
  std::copy_n(sums, 3, n_cells);
  const double n_all = n_cells[0] + n_cells[1] + n_cells[2];
  // A few cells are enough if they are stretched very far, so each counts with its aspect ratio.
  has_stretched_cells = sums[aspect_slot] > 0.2 * n_all;
  if (has_stretched_cells) aspect = sums[squared_aspect_slot] / sums[aspect_slot];
  has_flat_cells = sums[n_flat_slot] > 0.25 * n_all;
  has_very_flat_cells = sums[n_very_flat_slot] > 0.25 * n_all;
}

std::vector<std::uint8_t> short_directions(const MeshArrays& mesh) {
  return mesh.dim == 2 ? find_short_directions<2>(mesh) : find_short_directions<3>(mesh);
}

}  // namespace sumac::detail
