#include "sumac/mesh/cell_class.h"  // Moved there.
