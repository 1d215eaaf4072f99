#include "sumac/fields/detail/nodes.h"

#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

struct FindLastCell {
  CellNodeTable table;
  std::size_t n_owned;
  LocalIndex* last_cell;

  SUMAC_FUNCTION void operator()(std::size_t cell, int i) const {
    if (const LocalIndex node = table(cell, i); node < n_owned)
      Kokkos::atomic_fetch_max(last_cell + node, static_cast<LocalIndex>(cell));
  }
};

struct WriteNodes {
  CellChunk chunk;
  GridPolynomial polynomial;
  CellNodeTable table;
  std::size_t n_owned;
  const LocalIndex* last_cell;
  int width;
  double* result;

  SUMAC_FUNCTION void operator()(std::size_t batch, int line) const {
    std::size_t cells[CellChunk::width];
    for (int lane = 0; lane < CellChunk::width; ++lane) cells[lane] = chunk.cell(batch, lane);
    for (int k = 0; k < polynomial.basis.n_points; ++k) {
      double* entries[CellChunk::width];
      for (int lane = 0; lane < CellChunk::width; ++lane) {
        const std::size_t cell = cells[lane];
        const std::size_t node = table(cell, line + polynomial.n_lines * k);
        entries[lane] = node < n_owned && last_cell[node] == cell ? result + node * width : nullptr;
      }
      for (int c = 0; c < width; ++c) {
        const Simd<double> value =
            c < polynomial.n_components ? polynomial.value(batch, c, line, k) : Simd<double>(0);
        for (int lane = 0; lane < CellChunk::width; ++lane)
          if (entries[lane]) entries[lane][c] = value[lane];
      }
    }
  }
};

/// Evaluates the mapping at single nodes, with the sums of `GridSampler`.
struct LocateNodes {
  ReferenceCell reference;
  int mapping_nodes_per_cell;
  CellNodeTable table;
  const LocalIndex* nodes;
  const LocalIndex* last_cell;
  const double* geometry;
  /// The mapping's shape functions, at the nodes of the space.
  LineBasis basis;
  double* result;

  /// Contracts one coordinate of the mapping's nodes along the first `n_directions`.
  template <int n_directions>
  SUMAC_FUNCTION double contract(const double* first, const int* place) const {
    if constexpr (n_directions == 1) {
      return basis.interpolate(place[0], first, reference.dim);
    } else {
      const int n = basis.n_nodes;
      const int stride = reference.dim * power(n, n_directions - 1);
      const double start = contract<n_directions - 1>(first, place);
      double sum = 0;
      for (int i = 1; i < n; ++i)
        sum += basis.values[place[n_directions - 1] * n + i] *
               (contract<n_directions - 1>(first + i * stride, place) - start);
      return start + sum;
    }
  }

  SUMAC_FUNCTION void operator()(std::size_t position) const {
    const std::size_t cell = last_cell[nodes[position]];
    int i = 0;
    while (i + 1 < table.nodes_per_cell && table(cell, i) != nodes[position]) ++i;
    const int dim = reference.dim;
    const int n = basis.n_points;
    const int place[3] = {i % n, i / n % n, i / (n * n)};
    const double* first = geometry + cell * mapping_nodes_per_cell * dim;
    for (int d = 0; d < dim; ++d)
      result[position * dim + d] = reference.is_simplex() ? contract<1>(first + d, place)
                                   : dim == 2             ? contract<2>(first + d, place)
                                                          : contract<3>(first + d, place);
  }
};

}  // namespace

OwnedNodes::OwnedNodes(const SpaceArrays& space)
    : space_(&space),
      grid_(SampleGrid::of_nodes(space.mesh->cell(), space.degree)),
      cell_nodes_(space.cell_nodes),
      last_cell_(
          allocate<LocalIndex>("last_cell", space.index_map->n_owned() / space.n_components)) {
  Kokkos::deep_copy(last_cell_, 0);
  for_each_pair("find_last_cell", space.mesh->n_cells, space.element().nodes_per_cell(),
                FindLastCell{table(), size(), last_cell_.data()});
}

DeviceArray<double> OwnedNodes::sample(GridSampler sampler, int width) const {
  const MeshArrays& mesh = *space_->mesh;
  auto result = allocate<double>("at_nodes", size() * width);
  for (const CellChunk& chunk : cell_chunks(mesh, grid_, mesh.n_cells)) {
    const GridPolynomial polynomial = sampler(chunk);
    for_each_pair(
        "write_nodes", chunk.n_batches(), polynomial.n_lines,
        WriteNodes{chunk, polynomial, table(), size(), last_cell_.data(), width, result.data()});
  }
  ExecutionSpace().fence();
  return result;
}

DeviceArray<double> OwnedNodes::coordinates() const {
  const LogEvent event("node coordinates");
  return sample({*space_->mesh, grid_, GridSampler::only_values}, space_->mesh->dim);
}

DeviceArray<double> OwnedNodes::coordinates(const std::vector<LocalIndex>& nodes) const {
  const LogEvent event("node coordinates");
  const MeshArrays& mesh = *space_->mesh;
  const GridBasis basis(grid_, mesh.mapping_degree);
  const auto geometry = borrow("geometry_nodes", mesh.geometry_nodes);
  const auto list = borrow("listed_nodes", nodes);
  auto result = allocate<double>("node_coordinates", nodes.size() * mesh.dim);
  Kokkos::parallel_for(
      "locate_nodes", range(nodes.size()),
      LocateNodes{mesh.cell(), mesh.nodes_per_cell(), table(), list.data(), last_cell_.data(),
                  geometry.data(), basis.line(), result.data()});
  ExecutionSpace().fence();
  return result;
}

}  // namespace sumac::detail
