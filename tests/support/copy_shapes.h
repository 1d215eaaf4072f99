#pragma once

#include <deal.II/fe/fe_values.h>

#include "support/shape_tables.h"

namespace sumac::testing {

inline const dealii::UpdateFlags flags_of_shape_tables =
    dealii::update_values | dealii::update_gradients | dealii::update_quadrature_points |
    dealii::update_JxW_values;

/// Fills a `ShapeTable` for a scalar element, except for its `masters`.
template <int dim>
ShapeTable<dim> copy_shapes(const dealii::FEValuesBase<dim>& values) {
  const auto copy = [](const dealii::Tensor<1, dim>& tensor) {
    Point<dim> point;
    for (int d = 0; d < dim; ++d) point[d] = tensor[d];
    return point;
  };
  const bool has_normals = (values.get_update_flags() & dealii::update_normal_vectors) != 0;
  ShapeTable<dim> table;
  for (const auto q : values.quadrature_point_indices()) {
    table.points.push_back(copy(values.quadrature_point(q)));
    table.normals.push_back(has_normals ? copy(values.normal_vector(q)) : Point<dim>{});
    table.JxW.push_back(values.JxW(q));
  }
  for (const auto shape : values.dof_indices())
    for (const auto q : values.quadrature_point_indices()) {
      table.values.push_back(values.shape_value(shape, q));
      table.gradients.push_back(copy(values.shape_grad(shape, q)));
    }
  return table;
}

}  // namespace sumac::testing
