#include "sumac/fields/detail/grid_sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sumac::detail {
namespace {

constexpr int max_line_nodes = 17;

/// Reads one node of one cell into its lane of [batch][component][node].
struct GatherNodes {
  CellChunk chunk;
  bool has_table;
  CellNodeTable table;
  int n_nodes;
  int n_components;
  const double* source;
  /// The value to subtract from each cell's nodes, or null.
  const Simd<double>* offsets;
  Simd<double>* nodal;
  /// The nodes of each cell that `nodal` has room for.
  int n_written;

  SUMAC_FUNCTION void operator()(std::size_t position, int node) const {
    const std::size_t batch = position / CellChunk::width;
    const int lane = position % CellChunk::width;
    const std::size_t cell = chunk.cell(batch, lane);
    const double* entries =
        source + (has_table ? table(cell, node) : cell * n_nodes + node) * n_components;
    for (int c = 0; c < n_components; ++c) {
      const std::size_t polynomial = batch * n_components + c;
      // Other threads may write the other lanes.
      reinterpret_cast<double*>(nodal + polynomial * n_written + node)[lane] =
          entries[c] - (offsets ? offsets[polynomial][lane] : 0);
    }
  }
};

/// Interpolates lines of [slab][node][stride] to [slab][point][stride], and differentiates them if
/// `out_slopes` is not null.
struct LineSweep {
  int n_nodes;
  int n_points;
  int stride;
  const double* values;
  const double* slopes;
  const Simd<double>* in;
  Simd<double>* out_values;
  Simd<double>* out_slopes;
};

/// With a `fixed_nodes` other than zero, the line stays in registers.
template <int fixed_nodes>
struct SweepLines : LineSweep {
  SUMAC_FUNCTION void operator()(std::size_t slab, int k) const {
    const int n = fixed_nodes > 0 ? fixed_nodes : n_nodes;
    const Simd<double>* line = in + slab * n * stride + k;
    const Simd<double> first = line[0];
    Simd<double> rises[fixed_nodes > 0 ? fixed_nodes : max_line_nodes];
    for (int i = 1; i < n; ++i) rises[i] = line[i * stride] - first;
    for (int q = 0; q < n_points; ++q) {
      const std::size_t point = (slab * n_points + q) * stride + k;
      Simd<double> value = 0;
      for (int i = 1; i < n; ++i) value += values[q * n + i] * rises[i];
      out_values[point] = first + value;
      if (!out_slopes) continue;
      Simd<double> slope = 0;
      for (int i = 1; i < n; ++i) slope += slopes[q * n + i] * rises[i];
      out_slopes[point] = slope;
    }
  }
};

template <int fixed_nodes = 5>
void run_sweep(std::size_t n_slabs, const LineSweep& sweep) {
  if constexpr (fixed_nodes == 1)
    for_each_pair("sweep_grid", n_slabs, sweep.stride, SweepLines<0>{sweep});
  else if (sweep.n_nodes == fixed_nodes)
    for_each_pair("sweep_grid", n_slabs, sweep.stride, SweepLines<fixed_nodes>{sweep});
  else
    run_sweep<fixed_nodes - 1>(n_slabs, sweep);
}

struct ListPoints {
  GridPolynomial mapping;
  double* points;

  SUMAC_FUNCTION void operator()(std::size_t batch, int line) const {
    for (int k = 0; k < mapping.basis.n_points; ++k)
      for (int d = 0; d < mapping.dim; ++d) {
        const Simd<double> x = mapping.value(batch, d, line, k);
        for (int lane = 0; lane < CellChunk::width; ++lane)
          points[(mapping.list_position(batch, line, k) + lane) * mapping.dim + d] = x[lane];
      }
  }
};

}  // namespace

std::size_t list_points(const CellChunk& chunk, const GridPolynomial& mapping, double* points) {
  for_each_pair("list_points", chunk.n_batches(), mapping.n_lines, ListPoints{mapping, points});
  return mapping.list_position(chunk.n_batches(), 0, 0);
}

std::vector<CellChunk> cell_chunks(const MeshArrays& mesh, const SampleGrid& grid,
                                   std::size_t n_cells, const LocalIndex* list) {
  const std::size_t n_points = std::max(grid.n_points(), mesh.nodes_per_cell());
  const std::size_t n_batches =
      on_gpu ? (std::size_t{1} << 21) / n_points
             : std::max<std::size_t>(1024 / n_points, 1) * ExecutionSpace().concurrency();
  const std::size_t size = n_batches * CellChunk::width;
  std::vector<CellChunk> chunks;
  for (std::size_t first = 0; first < n_cells; first += size)
    chunks.push_back({first, std::min(size, n_cells - first), list});
  return chunks;
}

GridSampler::GridSampler(const ElementLayout& element, const SampleGrid& grid, Need need)
    : element_(element), n_lines_(grid.n_lines()), need_(need), basis_(grid, element.degree) {
  if (element.n_nodes_1d() > max_line_nodes)
    throw InputError(fmt::format("The mapping degree is {}, and the limit is {}.", element.degree,
                                 max_line_nodes - 1));
  if (grid.cell.family != element.family)
    throw UsageError("The points to sample belong to another kind of cell than the mesh has.");
}

GridSampler::GridSampler(const MeshArrays& mesh, const SampleGrid& grid, Need need)
    : GridSampler(ElementLayout{mesh.dim, mesh.mapping_degree, mesh.dim, mesh.family}, grid, need) {
  source_ = borrow("geometry_nodes", mesh.geometry_nodes);
}

GridSampler::GridSampler(const SpaceArrays& space, const double* local_values,
                         const SampleGrid& grid, Need need)
    : GridSampler(space.element(), grid, need) {
  source_ = DeviceArray<const double>(local_values, space.index_map->n_local());
  cell_nodes_.emplace(space.cell_nodes);
}

GridPolynomial GridSampler::operator()(const CellChunk& chunk) {
  using Value = Simd<double>;
  const int dim = element_.dim;
  const LineBasis& basis = basis_.line();
  const int P = basis.n_nodes;
  const int Q = basis.n_points;
  const int n_nodes = element_.nodes_per_cell();
  // The nodes of a simplex are those of its only line already.
  const bool sweeps = !element_.cell().is_simplex();
  const bool differentiates = need_ == derivatives;

  // The work array holds the offsets, the nodes, the results of the first sweep, and the layers.
  const std::size_t n_polynomials = chunk.n_batches() * element_.n_components;
  const std::size_t swept_size = sweeps && dim == 3 ? n_polynomials * P * P * Q : 0;
  const std::size_t layer_size = sweeps ? n_polynomials * P * n_lines_ : 0;
  const std::size_t size =
      n_polynomials * (1 + n_nodes) +
      (differentiates ? 2 * swept_size + dim * layer_size : swept_size + layer_size);
  if (work_.size() < size) work_ = allocate<Value>("grid_work", size);
  Value* next = work_.data();
  const auto take = [&](std::size_t count, bool is_needed = true) {
    return is_needed ? std::exchange(next, next + count) : nullptr;
  };
  Value* offsets = take(n_polynomials);
  Value* nodal = take(n_polynomials * n_nodes);

  const auto gather = [&](int count, const Value* subtracted, Value* result) {
    for_each_pair("gather_grid", chunk.n_batches() * CellChunk::width, count,
                  GatherNodes{chunk, cell_nodes_.has_value(),
                              cell_nodes_ ? cell_nodes_->table() : CellNodeTable{}, n_nodes,
                              element_.n_components, source_.data(), subtracted, result, count});
  };
  if (differentiates) gather(1, nullptr, offsets);
  gather(n_nodes, differentiates ? offsets : nullptr, nodal);

  GridPolynomial result{dim,
                        element_.n_components,
                        n_lines_,
                        basis,
                        differentiates ? offsets : nullptr,
                        {nullptr, nullptr, nodal}};
  if (!sweeps) return result;

  Value* swept[2] = {take(swept_size), take(swept_size, differentiates)};
  Value* layers[3] = {take(layer_size, differentiates),
                      take(layer_size, differentiates && dim == 3), take(layer_size)};
  const double* values = basis.values;
  const double* slopes = basis.slopes[2];
  if (dim == 2) {
    run_sweep(n_polynomials * P, {P, Q, 1, values, slopes, nodal, layers[2], layers[0]});
  } else {
    run_sweep(n_polynomials * P * P, {P, Q, 1, values, slopes, nodal, swept[0], swept[1]});
    run_sweep(n_polynomials * P, {P, Q, Q, values, slopes, swept[0], layers[2], layers[1]});
    if (differentiates)
      run_sweep(n_polynomials * P, {P, Q, Q, values, slopes, swept[1], layers[0], nullptr});
  }
  std::copy_n(layers, 3, result.layers);
  return result;
}

}  // namespace sumac::detail
