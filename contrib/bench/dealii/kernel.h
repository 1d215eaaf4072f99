#pragma once

#include <deal.II/matrix_free/evaluation_template_factory_hanging_nodes.templates.h>
#include <deal.II/matrix_free/fe_evaluation.h>

#include <map>

#include "dealii/operators.h"

namespace sumac::bench {

/// The mass operator for `values`, and the Laplace operator for `gradients`.
template <dealii::EvaluationFlags::EvaluationFlags flags, int degree, int n_points>
void apply_cells(const MatrixFree& matrix_free, Vector& dst, const Vector& src,
                 const CellRange& cells) {
  dealii::FEEvaluation<3, degree, n_points> phi(matrix_free);
  for (unsigned int cell = cells.first; cell < cells.second; ++cell) {
    phi.reinit(cell);
    phi.gather_evaluate(src, flags);
    for (unsigned int q = 0; q < phi.static_n_q_points; ++q) {
      if constexpr (flags == dealii::EvaluationFlags::values)
        phi.submit_value(phi.get_value(q), q);
      else
        phi.submit_gradient(phi.get_gradient(q), q);
    }
    phi.integrate_scatter(flags, dst);
  }
}

template <dealii::EvaluationFlags::EvaluationFlags flags, int extra_points, int... degrees>
CellOperator select_degree(int degree) {
  const std::map<int, CellOperator> operators{
      {degrees, apply_cells<flags, degrees, degrees + extra_points>}...};
  return operators.at(degree);
}

}  // namespace sumac::bench
