#pragma once

// The vector u of the checksum u . A u.

#include <optional>

#include "../mesh/tensor_grid.h"
#include "box.h"
#include "sumac/fields/interpolate.h"

namespace sumac::bench {

/// The `field` of the checksum, stretched from the unit cube to another box.
template <int dim>
class StretchedField {
 public:
  /// Leaves the field on the unit cube.
  StretchedField() = default;
  /// Collective. Takes the mesh's bounding box, so that all cells enter the checksum in any units.
  explicit StretchedField(const Mesh<dim>& mesh) : box_(mesh.bounding_box()) {}

  /// Collective. On a discontinuous space, each cell also gets its `cell_factor`.
  void set(const FunctionSpace<dim>& space, Vector<double>& u) const {
    interpolate(
        space, [this](const sumac::Point<dim>& x) { return field(in_cube(x)); }, u);
    if (space.is_discontinuous()) scale_cells(*space.arrays()->mesh, u);
  }

 private:
  Point in_cube(const sumac::Point<dim>& x) const {
    Point scaled{};
    for (int d = 0; d < dim; ++d)
      scaled[d] = box_ ? (x[d] - box_->lower[d]) / (box_->upper[d] - box_->lower[d]) : x[d];
    return scaled;
  }

  void scale_cells(const detail::MeshArrays& mesh, Vector<double>& u) const {
    detail::GridEvaluator to_center(dim, mesh.mapping_degree, dim, std::vector{0.5});
    std::vector<double> entries = u.copy_to_host();
    for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
      sumac::Point<dim> center;
      std::copy_n(to_center.values(detail::geometry_of(mesh, cell)).begin(), dim, center.entries);
      const double factor = cell_factor(in_cube(center));
      const std::size_t per_cell = entries.size() / mesh.n_cells;
      for (std::size_t i = 0; i < per_cell; ++i) entries[cell * per_cell + i] *= factor;
    }
    u.copy_from_host(entries);
  }

  std::optional<BoundingBox<dim>> box_;
};

}  // namespace sumac::bench
