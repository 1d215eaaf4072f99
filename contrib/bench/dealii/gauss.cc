// BP1 and BP3 have the same points, so in one file they share their sum factorization.

#include "dealii/kernel.h"

namespace sumac::bench {

CellOperator bp1(int degree) {
  return select_degree<dealii::EvaluationFlags::values, 2, PEER_DEGREES>(degree);
}

CellOperator bp3(int degree) {
  return select_degree<dealii::EvaluationFlags::gradients, 2, PEER_DEGREES>(degree);
}

}  // namespace sumac::bench
