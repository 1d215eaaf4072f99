#include "dealii/kernel.h"

namespace sumac::bench {

void apply_stokes(const MatrixFree& matrix_free, BlockVector& dst, const BlockVector& src,
                  const CellRange& cells) {
  using dealii::EvaluationFlags::gradients, dealii::EvaluationFlags::values;
  dealii::FEEvaluation<3, 2, 3, 3> u(matrix_free, 0);
  dealii::FEEvaluation<3, 1, 3> p(matrix_free, 1);
  for (unsigned int cell = cells.first; cell < cells.second; ++cell) {
    u.reinit(cell);
    p.reinit(cell);
    u.gather_evaluate(src.block(0), gradients);
    p.gather_evaluate(src.block(1), values);
    for (unsigned int q = 0; q < u.static_n_q_points; ++q) {
      auto stress = u.get_gradient(q);
      const auto pressure = p.get_value(q);
      p.submit_value(-(stress[0][0] + stress[1][1] + stress[2][2]), q);
      for (unsigned int d = 0; d < 3; ++d) stress[d][d] -= pressure;
      u.submit_gradient(stress, q);
    }
    u.integrate_scatter(gradients, dst.block(0));
    p.integrate_scatter(values, dst.block(1));
  }
}

}  // namespace sumac::bench
