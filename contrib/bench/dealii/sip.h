#pragma once

// The symmetric interior penalty Laplacian, with weak Dirichlet walls.

#include "dealii/kernel.h"

namespace sumac::bench {

using Lanes = dealii::VectorizedArray<double>;
// The `|` of these flags is not constexpr, and a constant lets the compiler drop the other paths.
inline constexpr auto values_and_gradients = static_cast<dealii::EvaluationFlags::EvaluationFlags>(
    unsigned{dealii::EvaluationFlags::values} | unsigned{dealii::EvaluationFlags::gradients});

/// One side of a batch of faces.
template <int degree>
struct Side : dealii::FEFaceEvaluation<3, degree> {
  using dealii::FEFaceEvaluation<3, degree>::FEFaceEvaluation;

  /// Whether the geometry is the same at all points.
  bool is_affine() const {
    return this->cell_type <= dealii::internal::MatrixFreeFunctions::affine;
  }

  /// One over the cell's extent normal to the face. The normal derivative loads this number
  /// anyway, so the penalty costs no memory traffic. An affine face has it only for point 0.
  Lanes inverse_size(unsigned int q) const { return std::abs(this->normal_x_jacobian[q][2]); }
};

/// Calls `at_point(q, penalty_at(q))` for each point. An affine face computes its penalty once.
template <int degree, class Penalty, class AtPoint>
DEAL_II_ALWAYS_INLINE inline void for_each_point(const Side<degree>& side,
                                                 const Penalty& penalty_at,
                                                 const AtPoint& at_point) {
  if (side.is_affine()) {
    const Lanes penalty = penalty_at(0);
    for (unsigned int q = 0; q < side.static_n_q_points; ++q) at_point(q, penalty);
  } else {
    for (unsigned int q = 0; q < side.static_n_q_points; ++q) at_point(q, penalty_at(q));
  }
}

template <int degree>
void apply_interior_faces(const MatrixFree& matrix_free, Vector& dst, const Vector& src,
                          const CellRange& faces) {
  Side<degree> inner(matrix_free, /*is_interior_face=*/true);
  Side<degree> outer(matrix_free, /*is_interior_face=*/false);
  const auto penalty_at = [&](unsigned int q) {
    return 0.5 * degree * (degree + 1) * (inner.inverse_size(q) + outer.inverse_size(q));
  };
  for (unsigned int face = faces.first; face < faces.second; ++face) {
    inner.reinit(face);
    outer.reinit(face);
    inner.gather_evaluate(src, values_and_gradients);
    outer.gather_evaluate(src, values_and_gradients);
    for_each_point(inner, penalty_at, [&](unsigned int q, const Lanes& penalty) {
      // Both sides differentiate along the inner one's normal.
      const Lanes jump = inner.get_value(q) - outer.get_value(q);
      const Lanes flux =
          penalty * jump - 0.5 * (inner.get_normal_derivative(q) + outer.get_normal_derivative(q));
      const Lanes symmetry = -0.5 * jump;
      inner.submit_value(flux, q);
      outer.submit_value(-flux, q);
      inner.submit_normal_derivative(symmetry, q);
      outer.submit_normal_derivative(symmetry, q);
    });
    inner.integrate_scatter(values_and_gradients, dst);
    outer.integrate_scatter(values_and_gradients, dst);
  }
}

template <int degree>
void apply_walls(const MatrixFree& matrix_free, Vector& dst, const Vector& src,
                 const CellRange& faces) {
  Side<degree> wall(matrix_free, /*is_interior_face=*/true);
  const auto penalty_at = [&](unsigned int q) {
    return 1.0 * degree * (degree + 1) * wall.inverse_size(q);
  };
  for (unsigned int face = faces.first; face < faces.second; ++face) {
    wall.reinit(face);
    wall.gather_evaluate(src, values_and_gradients);
    for_each_point(wall, penalty_at, [&](unsigned int q, const Lanes& penalty) {
      const Lanes u = wall.get_value(q);
      wall.submit_value(penalty * u - wall.get_normal_derivative(q), q);
      wall.submit_normal_derivative(-u, q);
    });
    wall.integrate_scatter(values_and_gradients, dst);
  }
}

template <int... degrees>
CellsAndFaces select_sip_degree(int degree) {
  const std::map<int, CellsAndFaces> operators{
      {degrees,
       {apply_cells<dealii::EvaluationFlags::gradients, degrees, degrees + 1>,
        apply_interior_faces<degrees>, apply_walls<degrees>}}...};
  return operators.at(degree);
}

}  // namespace sumac::bench
