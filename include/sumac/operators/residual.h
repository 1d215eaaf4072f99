#include "sumac/physics/residual.h"  // Moved there.
