#include "sumac/physics/elasticity.h"  // Moved there.
