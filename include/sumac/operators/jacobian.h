#include "sumac/physics/jacobian.h"  // Moved there.
