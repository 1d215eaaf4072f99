#include "sumac/io/time_series.h"  // Moved there.
