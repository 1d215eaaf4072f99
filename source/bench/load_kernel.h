#pragma once

#include "sumac/matrix_free/matrix_free.h"

namespace sumac::bench {

struct Load {
  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source /*src*/, Target dst, Data f) const {
    FEEvaluation phi(cell);
    cell.for_each_q_point([&](auto q) { phi.submit_value(f(q), q); });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

/// Tests a function of the point with each shape function.
template <class Element, class Source>
Vector<double> integrate_source(const MatrixFree<Element>& matrix_free, Source source) {
  auto load = matrix_free.create_vector();
  matrix_free.cell_loop(Load{}, matrix_free.create_vector(), load, matrix_free.tabulate(source));
  return load;
}

}  // namespace sumac::bench
