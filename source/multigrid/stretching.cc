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

struct CellProportions {
  /// The longest edge over the shortest, squared.
  double squared_aspect = 0;
  /// The longest edge over the least height, squared.
  double squared_flatness = 0;
  unsigned short_directions = 0;
  int n_short = 0;

  /// `add_edge` and `add_height` take lengths in units of the longest edge.
  template <int dim>
  void add_edge(const Point<dim>& edge, unsigned bit) {
    const double squared_ratio = 1 / dot(edge, edge);
    squared_aspect = std::max(squared_aspect, squared_ratio);
    if (squared_ratio <= short_aspect * short_aspect) return;
    short_directions |= bit;
    ++n_short;
  }

  /// `gradient` is that of a function that rises by one along the height.
  template <int dim>
  void add_height(const Point<dim>& gradient) {
    squared_flatness = std::max(squared_flatness, dot(gradient, gradient));
  }
};

/// A vertex of a cell, relative to its first.
template <int dim>
Point<dim> vertex_offset(const MeshArrays& mesh, std::size_t cell, int vertex) {
  const double* nodes = mesh.geometry_nodes.data() + cell * mesh.nodes_per_cell() * dim;
  const int node = mesh.cell().vertex_node(mesh.mapping_degree, vertex);
  Point<dim> offset;
  for (int i = 0; i < dim; ++i) offset[i] = nodes[node * dim + i] - nodes[i];
  return offset;
}

/// The proportions of the parallelepiped of the cell's mean edges.
template <int dim>
CellProportions hypercube_proportions(const MeshArrays& mesh, std::size_t cell) {
  Matrix<double, dim> edges{};
  for (int corner = 1; corner < 1 << dim; ++corner) {
    const Point<dim> offset = vertex_offset<dim>(mesh, cell, corner);
    for (int d = 0; d < dim; ++d) edges[d] += (corner >> d & 1 ? 1.0 : -1.0) * offset;
  }
  double longest = 0;
  for (int d = 0; d < dim; ++d) longest = std::max(longest, dot(edges[d], edges[d]));
  edges = edges * (1 / std::sqrt(longest));

  CellProportions proportions;
  const auto gradients = transpose(inverse(edges));
  for (int d = 0; d < dim; ++d) {
    proportions.add_edge<dim>(edges[d], 1U << d);
    proportions.add_height<dim>(gradients[d]);
  }
  return proportions;
}

template <int dim>
CellProportions simplex_proportions(const MeshArrays& mesh, std::size_t cell) {
  Point<dim> vertices[dim + 1];
  double longest = 0;
  for (int b = 0; b <= dim; ++b) {
    vertices[b] = vertex_offset<dim>(mesh, cell, b);
    for (int a = 0; a < b; ++a) longest = std::max(longest, norm(vertices[b] - vertices[a]));
  }

  CellProportions proportions;
  Matrix<double, dim> edges;
  for (int b = 1; b <= dim; ++b) {
    edges[b - 1] = vertices[b] * (1 / longest);
    for (int a = 0; a < b; ++a)
      proportions.add_edge<dim>((vertices[b] - vertices[a]) * (1 / longest),
                                simplex_edge_bit(a, b));
  }
  // The barycentric coordinates add up to one, and so their gradients to zero.
  const auto gradients = transpose(inverse(edges));
  Point<dim> sum{};
  for (int d = 0; d < dim; ++d) {
    proportions.add_height<dim>(gradients[d]);
    sum += gradients[d];
  }
  proportions.add_height<dim>(sum);
  return proportions;
}

CellProportions proportions_of(const MeshArrays& mesh, std::size_t cell) {
  if (mesh.cell().is_simplex())
    return (mesh.dim == 2 ? simplex_proportions<2> : simplex_proportions<3>)(mesh, cell);
  return (mesh.dim == 2 ? hypercube_proportions<2> : hypercube_proportions<3>)(mesh, cell);
}

/// The places in an array of sums. The first three count the cells by their number of short
/// directions.
enum { harm_slot = 3, aspect_slot, squared_aspect_slot, n_flat_slot, n_very_flat_slot, n_slots };

void add_up_shapes(const MeshArrays& mesh, double* sums) {
  constexpr std::size_t sample_size = 20000;
  const std::size_t stride = mesh.n_cells / sample_size + 1;
  for (std::size_t first = 0; first < mesh.n_cells; first += stride) {
    // One cell stands for its run. A fixed place in each could miss a pattern of the mesh.
    const std::size_t count = std::min<std::size_t>(stride, mesh.n_cells - first);
    const CellProportions shape = proportions_of(mesh, first + (scramble(first) >> 32) % count);
    sums[std::min(shape.n_short, mesh.dim - 1)] += count;
    if (shape.squared_aspect > stretched_aspect * stretched_aspect) {
      const double aspect = std::sqrt(shape.squared_aspect);
      // Meshers leave lone simplices with a short edge. Those stiffen it only by their aspect
      // ratio, where a layer of cells does so by its square, so they cost the root of the
      // iterations.
      sums[harm_slot] +=
          count * (mesh.cell().is_simplex() ? std::sqrt(stretched_aspect * aspect) : aspect);
      sums[aspect_slot] += count * aspect;
      sums[squared_aspect_slot] += count * shape.squared_aspect;
    }
    if (shape.squared_flatness > flat_aspect * flat_aspect) sums[n_flat_slot] += count;
    if (shape.squared_flatness > very_flat_aspect * very_flat_aspect)
      sums[n_very_flat_slot] += count;
  }
}

}  // namespace

Stretching::Stretching(const MeshArrays& mesh, MPI_Comm comm) {
  double sums[n_slots] = {};
  add_up_shapes(mesh, sums);
  mpi::sum(comm, sums, n_slots);
  std::copy_n(sums, 3, n_cells);
  const double n_all = n_cells[0] + n_cells[1] + n_cells[2];
  // A few cells are enough if they are stretched very far, so each counts with its aspect ratio.
  has_stretched_cells = sums[harm_slot] > 0.2 * n_all;
  if (has_stretched_cells) aspect = sums[squared_aspect_slot] / sums[aspect_slot];
  has_flat_cells = sums[n_flat_slot] > 0.25 * n_all;
  has_very_flat_cells = sums[n_very_flat_slot] > 0.25 * n_all;
}

std::vector<std::uint8_t> short_directions(const MeshArrays& mesh) {
  std::vector<std::uint8_t> directions(mesh.n_cells);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
    directions[cell] = proportions_of(mesh, cell).short_directions;
  return directions;
}

}  // namespace sumac::detail
