#include "sumac/operators/parameter.h"  // Moved there.
