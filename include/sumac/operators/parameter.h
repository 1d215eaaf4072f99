#include "sumac/physics/parameter.h"  // Moved there.
