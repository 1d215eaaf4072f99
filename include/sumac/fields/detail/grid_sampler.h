#pragma once

// Kernels that evaluate a mesh's mapping, or a function on a space, at a `SampleGrid` in
// each cell. They know the element only at run time, so they are compiled once. The cells are taken
// in chunks, which bounds the memory, and keeps the intermediate results in a CPU's cache.
//
// Vectors in space have three entries, of which the last is zero in 2D.

#include <optional>

#include "sumac/base/simd.h"
#include "sumac/base/tensor.h"
#include "sumac/fields/detail/sample_grid.h"
#include "sumac/matrix_free/detail/device_cell_nodes.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// Some of this rank's cells, in batches of one cell for each SIMD lane.
struct CellChunk {
  static constexpr int width = Simd<double>::width;

  std::size_t first;
  std::size_t n_cells;
  /// If not null, `first` is a position in this list of cells.
  const LocalIndex* list;

  std::size_t n_batches() const { return (n_cells + width - 1) / width; }
  SUMAC_FUNCTION bool has_cell(std::size_t batch, int lane) const {
    return batch * width + lane < n_cells;
  }
  /// Spare lanes repeat the last cell.
  SUMAC_FUNCTION std::size_t cell(std::size_t batch, int lane) const {
    const std::size_t i = first + (has_cell(batch, lane) ? batch * width + lane : n_cells - 1);
    return list ? list[i] : i;
  }
};

/// Splits the first `n_cells` of a list on the device, or of the mesh. No chunk is larger than the
/// first.
std::vector<CellChunk> cell_chunks(const MeshArrays& mesh, const SampleGrid& grid,
                                   std::size_t n_cells, const LocalIndex* list = nullptr);

template <class Work>
struct NestedLoop {
  Work work;
  int n_inner;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    if constexpr (on_gpu) {
      work(i / n_inner, static_cast<int>(i % n_inner));
    } else {
      const Work local = work;  // No store can alias a local copy.
      for (int inner = 0; inner < n_inner; ++inner) local(i, inner);
    }
  }
};

/// Calls `work(outer, inner)` for all pairs. On a CPU, one thread takes all pairs of one `outer`.
template <class Work>
void for_each_pair(const char* label, std::size_t n_outer, int n_inner, const Work& work) {
  Kokkos::parallel_for(label, range(on_gpu ? n_outer * n_inner : n_outer),
                       NestedLoop<Work>{work, n_inner});
}

/// The polynomials of a chunk, interpolated to the nodes of the grid's lines. The kernel that needs
/// a point does the last step, so that no result for a point is ever stored.
struct GridPolynomial {
  using Value = Simd<double>;

  int dim;
  int n_components;
  int n_lines;
  LineBasis basis;
  /// What was subtracted from all nodes of a cell, as [batch][component], or null.
  const Value* offsets;
  /// The derivatives across the lines of a hypercube, along its first and its middle direction,
  /// and last the values. Each is [batch][component][node of the line][line].
  const Value* layers[3];

  SUMAC_FUNCTION Value value(std::size_t batch, int component, int line, int k) const {
    const Value sum = basis.interpolate(k, layers[2] + start(batch, component, line), n_lines);
    return offsets ? offsets[batch * n_components + component] + sum : sum;
  }

  /// The derivatives along the first, the middle and the last reference direction. A 2D cell has
  /// no middle one, and gets zero for it.
  SUMAC_FUNCTION Tensor<Value, 3> derivatives(std::size_t batch, int component, int line,
                                              int k) const {
    Tensor<Value, 3> sum{};
    std::size_t node = start(batch, component, line);
    const int n = basis.n_nodes;
    if (basis.is_simplex()) {
      for (int i = k * n; i < (k + 1) * n; ++i, ++node)
        for (int d = 0; d < 3; ++d)
          if (d != 1 || dim == 3) sum[d] += basis.slopes[d][i] * layers[2][node];
      return sum;
    }
    for (int i = k * n; i < (k + 1) * n; ++i, node += n_lines) {
      sum[0] += basis.values[i] * layers[0][node];
      if (dim == 3) sum[1] += basis.values[i] * layers[1][node];
      sum[2] += basis.slopes[2][i] * layers[2][node];
    }
    return sum;
  }

  /// The position in space, if this is the mapping.
  SUMAC_FUNCTION Tensor<Value, 3> point(std::size_t batch, int line, int k) const {
    return {value(batch, 0, line, k), value(batch, 1, line, k),
            dim == 3 ? value(batch, 2, line, k) : Value(0)};
  }

  /// The position of a point's first lane in a list of all points of the chunk.
  SUMAC_FUNCTION std::size_t list_position(std::size_t batch, int line, int k) const {
    return ((batch * basis.n_points + k) * n_lines + line) * CellChunk::width;
  }

  SUMAC_FUNCTION std::size_t start(std::size_t batch, int component, int line) const {
    return (batch * n_components + component) * basis.n_nodes * n_lines + line;
  }
};

/// Writes the points of a chunk as [`list_position` + lane][dim], and returns their number.
std::size_t list_points(const CellChunk& chunk, const GridPolynomial& mapping, double* points);

/// The Jacobian of a mapping at one point of its grid.
struct GridJacobian {
  using Value = Simd<double>;

  SUMAC_FUNCTION GridJacobian(const GridPolynomial& mapping, std::size_t batch, int line, int k) {
    // A 2D cell becomes a slab along its middle direction, with the sign that keeps it upright.
    const Matrix<Value, 3> jacobian{
        mapping.derivatives(batch, 0, line, k), mapping.derivatives(batch, 1, line, k),
        mapping.dim == 3 ? mapping.derivatives(batch, 2, line, k) : Tensor<Value, 3>{0, -1, 0}};
    cofactors = cofactor(jacobian);
    determinant = dot(jacobian[0], cofactors[0]);
  }

  /// The gradient in space, from `GridPolynomial::derivatives`.
  SUMAC_FUNCTION Tensor<Value, 3> gradient(const Tensor<Value, 3>& derivatives) const {
    return cofactors * derivatives / determinant;
  }

  Matrix<Value, 3> cofactors;
  Value determinant;
};

/// Makes the `GridPolynomial` of each chunk. The mesh, or the space and its values, must outlive
/// it.
class GridSampler {
 public:
  /// With `derivatives`, a cell's first nodal value is subtracted from all of them. That keeps the
  /// derivatives accurate on a small cell far from the origin.
  enum Need { only_values, derivatives };

  /// Samples the mapping of a mesh.
  GridSampler(const MeshArrays& mesh, const SampleGrid& grid, Need need);
  /// Samples a function whose local values are on the device.
  GridSampler(const SpaceArrays& space, const double* local_values, const SampleGrid& grid,
              Need need);

  /// The result is valid until the next call.
  GridPolynomial operator()(const CellChunk& chunk);

 private:
  GridSampler(const ElementLayout& element, const SampleGrid& grid, Need need);

  ElementLayout element_;
  int n_lines_;
  Need need_;
  GridBasis basis_;
  DeviceArray<const double> source_;
  /// Absent for a mapping, whose cells each have nodes of their own.
  std::optional<DeviceCellNodes> cell_nodes_;
  DeviceArray<Simd<double>> work_;
};

}  // namespace sumac::detail
