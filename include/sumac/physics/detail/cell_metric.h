#pragma once

// The size and the shape of a cell at a point, from the inverse Jacobian there.

#include "sumac/matrix_free/detail/geometry.h"

namespace sumac::detail {

/// J^-1 at a quadrature point of a color of cells, for a kernel that knows no element.
template <int dim, class Number>
SUMAC_FUNCTION Matrix<Simd<Number>, dim> inv_jacobian_at(const Color<Number>& color,
                                                         std::size_t batch, std::size_t point) {
  if ((color.update_flags & update_gradients) == 0) refuse(missing_flag_message(update_gradients));
  Matrix<Simd<Number>, dim> result{};
  if (color.cell_class != CellClass::multilinear) {
    const std::size_t stored_point = color.cell_class == CellClass::curved ? point : 0;
    for (int d = 0; d < dim; ++d)
      for (int e = 0; e < dim; ++e)
        result[d][e] = color.inv_jacobian(batch, stored_point, d * dim + e);
    return result;
  }

  Number reference[dim];
  const std::size_t n_points_1d = color.line_points.extent(0);
  for (int d = 0; d < dim; ++d, point /= n_points_1d)
    reference[d] = color.line_points(point % n_points_1d);
  const PackReader<Number, 1, dim << dim> coefficients(color.shape, batch);
  // Row d becomes the derivative of the multilinear map along axis d.
  for (int d = 0; d < dim; ++d)
    for (int monomial = 1; monomial < 1 << dim; ++monomial) {
      if ((monomial >> d & 1) == 0) continue;
      Number factor = 1;
      for (int e = 0; e < dim; ++e)
        if (e != d && (monomial >> e & 1) != 0) factor *= reference[e];
      result[d] += factor * coefficients.template vector<dim>(monomial);
    }
  return inverse(transpose(result));
}

/// J^-T J^-1. On a simplex, J maps from the regular one with unit edges, which has no special
/// vertex. That gives half the sum of g g^T over the gradients g of all barycentric coordinates.
template <class T, int dim>
SUMAC_FUNCTION Matrix<T, dim> metric_of(const Matrix<T, dim>& inv_jacobian, bool on_simplex) {
  const auto metric = transpose(inv_jacobian) * inv_jacobian;
  if (!on_simplex) return metric;
  auto remaining = inv_jacobian[0];
  for (int d = 1; d < dim; ++d) remaining += inv_jacobian[d];
  return 0.5 * (metric + outer(remaining, remaining));
}

/// The cell size det(metric)^(-1 / (2 dim)). It is computed from det(J^-1), since det(metric) would
/// overflow a float on small cells.
template <class T, int dim>
SUMAC_FUNCTION T cell_size_of(const Matrix<T, dim>& inv_jacobian, bool on_simplex) {
  // The volume of the reference simplex over that of the regular one with unit edges.
  const double ratio = dim == 2 ? 1.1547005383792515 : M_SQRT2;
  const T volume = (on_simplex ? ratio : 1.0) / abs(determinant(inv_jacobian));
  if constexpr (dim == 2)
    return sqrt(volume);
  else
    return cbrt(volume);
}

}  // namespace sumac::detail
