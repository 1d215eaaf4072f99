#pragma once

#include <sumac/space/function_space.h>

/// Cubic elements on the unit cube, with zero on its boundary.
sumac::FunctionSpace<3> make_space();
