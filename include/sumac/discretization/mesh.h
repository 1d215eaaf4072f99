#include "sumac/mesh/mesh.h"  // Moved there.
