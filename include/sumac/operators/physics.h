#include "sumac/physics/physics.h"  // Moved there.
