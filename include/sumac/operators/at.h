#include "sumac/physics/at.h"  // Moved there.
