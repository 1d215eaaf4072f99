// BP5 and SIP have equally many points, so in one file they share their cell kernel.

#include "dealii/sip.h"

namespace sumac::bench {

CellOperator bp5(int degree) {
  return select_degree<dealii::EvaluationFlags::gradients, 1, PEER_DEGREES>(degree);
}

CellsAndFaces sip(int degree) { return select_sip_degree<PEER_DEGREES>(degree); }

}  // namespace sumac::bench
