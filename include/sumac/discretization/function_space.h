#include "sumac/space/function_space.h"  // Moved there.
