#include "sumac/mesh/boundary_groups.h"  // Moved there.
