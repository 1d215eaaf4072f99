#pragma once

// A pointwise quantity such as a flux or a stress, as a continuous function for pictures.

#include "sumac/base/detail/device.h"
#include "sumac/fields/detail/field.h"
#include "sumac/fields/detail/grid_sampler.h"

namespace sumac::detail {

/// The mapping and a function on a chunk of cells.
struct SampledChunk {
  CellChunk chunk;
  GridPolynomial mapping;
  GridPolynomial field;
  /// The material tags of all cells of this rank.
  const int* materials;
};

/// Makes the `SampledChunk` of each chunk. The space and `u`, which has been through `complete`,
/// must outlive it.
class ChunkSampler {
 public:
  ChunkSampler(const SpaceArrays& space, const Vector<double>& u, const SampleGrid& grid)
      : chunks_(cell_chunks(*space.mesh, larger_of(grid, space), space.mesh->n_cells)),
        mapping_(*space.mesh, grid, GridSampler::derivatives),
        field_(space, u.storage().data(), grid, GridSampler::derivatives),
        materials_(borrow("materials", space.mesh->materials)) {}

  /// All cells of this rank. No chunk is larger than the first.
  const std::vector<CellChunk>& chunks() const { return chunks_; }

  /// The result is valid until the next call.
  SampledChunk operator()(const CellChunk& chunk) {
    return {chunk, mapping_(chunk), field_(chunk), materials_.data()};
  }

 private:
  /// The grid, or the space's nodes if there are more of those, since both take memory.
  static SampleGrid larger_of(const SampleGrid& grid, const SpaceArrays& space) {
    const SampleGrid nodes = SampleGrid::of_nodes(grid.cell, space.degree);
    return nodes.n_points() > grid.n_points() ? nodes : grid;
  }

  std::vector<CellChunk> chunks_;
  GridSampler mapping_;
  GridSampler field_;
  DeviceArray<const int> materials_;
};

/// What a pointwise quantity may depend on, at one point of a batch of cells.
struct FieldPoint {
  using Value = Simd<double>;

  SUMAC_FUNCTION FieldPoint(const SampledChunk& cells, std::size_t batch, int line, int k)
      : cells(cells), batch(batch), line(line), k(k), jacobian(cells.mapping, batch, line, k) {}

  SUMAC_FUNCTION Tensor<Value, 3> position() const { return cells.mapping.point(batch, line, k); }
  SUMAC_FUNCTION Value material() const {
    return Value::generate(
        [&](int lane) { return cells.materials[cells.chunk.cell(batch, lane)]; });
  }
  SUMAC_FUNCTION Value value(int component) const {
    return cells.field.value(batch, component, line, k);
  }
  SUMAC_FUNCTION Tensor<Value, 3> gradient(int component) const {
    return jacobian.gradient(cells.field.derivatives(batch, component, line, k));
  }

  const SampledChunk& cells;
  std::size_t batch;
  int line;
  int k;
  GridJacobian jacobian;
};

/// A chunk of cells, and the arrays that their nodes add to.
struct NodalSums : SampledChunk {
  CellNodeTable table;
  int n_components;
  bool has_threads;
  double* sums;
  /// The number of cells that have added to each node, stored in its first component.
  double* counts;

  SUMAC_FUNCTION void add(double* address, double value) const {
    if (has_threads)
      atomic_add(address, value);
    else
      *address += value;
  }
};

template <class Quantity>
struct AddToNodes : NodalSums {
  Quantity quantity;

  SUMAC_FUNCTION void operator()(std::size_t batch, int line) const {
    for (int k = 0; k < field.basis.n_points; ++k) {
      const auto values = quantity(FieldPoint(*this, batch, line, k));
      for (int lane = 0; lane < CellChunk::width && chunk.has_cell(batch, lane); ++lane) {
        const std::size_t node = table(chunk.cell(batch, lane), line + field.n_lines * k);
        add(counts + node * n_components, 1);
        for (int c = 0; c < n_components; ++c) add(sums + node * n_components + c, values[c][lane]);
      }
    }
  }
};

/// Launches `add_to_nodes` for some cells.
using AddChunk = std::function<void(const NodalSums& sums)>;

/// Adds a quantity to the nodes of a chunk. `quantity(FieldPoint)` returns a `Tensor` of packs,
/// with at least the target's components.
template <class Quantity>
void add_to_nodes(const NodalSums& sums, const Quantity& quantity) {
  for_each_pair("add_to_nodes", sums.chunk.n_batches(), sums.field.n_lines,
                AddToNodes<Quantity>{sums, quantity});
}

/// Collective. A quantity of `u`, averaged over the cells at each node of `target`. Both `u` and
/// the result have been through `complete`. The quantity is taken just inside each cell, to find
/// the right side of a coefficient that jumps.
Vector<double> nodal_average(const SpaceArrays& space, const Vector<double>& u,
                             const SpaceArrays& target, const AddChunk& add_chunk);

}  // namespace sumac::detail
