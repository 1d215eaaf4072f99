#include "sumac/problems/nonlinear_problem.h"  // Moved there.
