#pragma once

#include <cmath>

#include "sumac/fields/interpolate.h"

namespace sumac::testing {

/// Multiplies each cell's part of a discontinuous function by `factor(first corner of the cell)`.
template <int dim, class Factor>
void scale_cells(const FunctionSpace<dim>& space, const Factor& factor, Vector<double>& u) {
  const detail::MeshArrays& mesh = *space.arrays()->mesh;
  const std::size_t dofs_per_cell = space.arrays()->element().dofs_per_cell();
  auto values = u.copy_to_host();
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] *= factor(detail::point_at<dim>(detail::geometry_of(mesh, i / dofs_per_cell)));
  u.copy_from_host(values);
}

/// Two components that jump at each face, and do not depend on the ranks.
template <int dim>
Vector<double> rough_field(const FunctionSpace<dim>& space) {
  Vector<double> u(space.index_map());
  const double size = space.mesh().bounding_box().diameter();
  interpolate(
      space,
      [&](const Point<dim>& point) {
        const Point<dim> x = point / size;
        return Point<2>{2 + std::sin(9 * x[0] + 5 * x[dim - 1]), 2 + std::cos(7 * x[1] - 3 * x[0])};
      },
      u);
  scale_cells(
      space,
      [&](const Point<dim>& x) {
        return 2 + std::sin(40 * (x[0] + 2 * x[1] + 3 * x[dim - 1]) / size);
      },
      u);
  return u;
}

}  // namespace sumac::testing
