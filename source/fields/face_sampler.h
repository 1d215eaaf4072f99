#pragma once

#include "sumac/base/tensor.h"
#include "sumac/matrix_free/detail/device_cell_nodes.h"
#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// Evaluates functions of any space on the mesh at the points of some faces. It takes the cell
/// behind each face, or the inner one of two. The space must outlive it.
template <class Number>
class FaceSampler {
 public:
  FaceSampler(const Domain<Number>& faces, const SpaceArrays& space, bool needs_gradients);

  /// `u` holds local values, and the entries of `result` from `first_entry` on get the components.
  void write_values(const double* u, const PackView<Number>& result, int first_entry) const;
  /// As `write_values`, for the gradients as [component][direction].
  void write_gradients(const double* u, const PackView<Number>& result, int first_entry) const;

  struct Tables {
    int dim;
    int n_components;
    int n_points;
    int n_nodes;
    int n_face_nodes;
    int n_mapping_nodes;
    /// The shape functions of a cell as [face][point][node], and their reference gradients.
    DeviceArray<double> shapes;
    DeviceArray<Point<3>> slopes;
    DeviceArray<Point<3>> mapping_slopes;
    /// The cell's numbers for the nodes on its faces, as [face][node].
    DeviceArray<int> face_nodes;
    /// For each lane of each batch: the cell's row in `nodes` with its face, and its mapping's
    /// nodes relative to the first.
    DeviceArray<BoundaryFace> sides;
    DeviceArray<Point<3>> mapping_nodes;
    CellNodeTable nodes;
  };

 private:
  /// The few faces of a boundary list the nodes of their cells, so that a GPU gets only those.
  std::shared_ptr<const CellNodes> listed_nodes_;
  DeviceCellNodes cell_nodes_;
  Tables tables_;
};

}  // namespace sumac::detail
