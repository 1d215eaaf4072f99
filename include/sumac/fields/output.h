#include "sumac/io/output.h"  // Moved there.
