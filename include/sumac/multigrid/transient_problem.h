#include "sumac/problems/transient_problem.h"  // Moved there.
