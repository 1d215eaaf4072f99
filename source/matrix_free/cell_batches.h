#pragma once

#include "cell_order.h"
#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

template <class Number>
Concurrency concurrency_for(const MatrixFreeOptions& options) {
  return {on_gpu ? 0 : ExecutionSpace().concurrency(), Simd<Number>::width, options.use_coloring};
}

/// The batches of the color that comes next in `domain`, without their geometry. `cells` holds the
/// mesh's cell for each of `members`.
template <class Number>
CellBatches<Number> next_batches(const Domain<Number>& domain, const ColorMembers& members,
                                 const std::vector<LocalIndex>& cells);

/// Packs a tag for each lane of each batch. Refuses one that `Number` cannot hold.
template <class Number>
DeviceArray<Simd<Number>> upload_materials(const std::vector<int>& tags);

/// Joins batches and a DoF map to a color of `domain`.
template <class Number>
Color<Number> make_color(const Domain<Number>& domain, const CellBatches<Number>& batches,
                         const DofMap& dofs) {
  return {batches,
          dofs,
          {},
          std::max(domain.n_points(), domain.n_nodes() * domain.space->n_components),
          domain.simplex_table};
}

/// Computes the classes and shapes of cells in kernels, from a mesh's geometry nodes. A GPU gets
/// the nodes when it first needs them.
class CellGeometry {
 public:
  explicit CellGeometry(const MeshArrays& mesh) : mesh_(mesh) {}

  /// The simplest class that describes each cell up to rounding.
  std::vector<CellClass> classify();

  /// Sets what needs no quadrature: `origin`, `shape`, and the Jacobians of affine cells.
  template <class Number>
  void add_shapes(CellBatches<Number>& batches);

 private:
  const double* nodes();

  const MeshArrays& mesh_;
  DeviceArray<const double> nodes_;
};

}  // namespace sumac::detail
