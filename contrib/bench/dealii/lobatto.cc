#include "dealii/kernel.h"

sumac::bench::CellOperator sumac::bench::bp5(int degree) {
  return select_degree<dealii::EvaluationFlags::gradients, 1, PEER_DEGREES>(degree);
}
