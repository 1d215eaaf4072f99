#pragma once

#include "bench.h"

namespace sumac::bench {

/// Adds `stokes` to the `bench` command.
void add_stokes_command(CLI::App& bench);

}  // namespace sumac::bench
