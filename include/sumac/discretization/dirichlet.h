#include "sumac/space/dirichlet.h"  // Moved there.
