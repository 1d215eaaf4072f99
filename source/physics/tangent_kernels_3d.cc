#include "sumac/physics/detail/tangent_kernels.h"

namespace sumac::detail {

SUMAC_FOR_COMMON_ELEMENTS(3, SUMAC_STATE_KERNEL)
SUMAC_FOR_COMMON_ELEMENTS(3, SUMAC_TANGENT_KERNELS)

}  // namespace sumac::detail
