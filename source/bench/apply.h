#pragma once

#include "bench.h"

namespace sumac::bench {

/// Adds `bp1`, `bp3` and `bp5` to the `bench` command.
void add_apply_commands(CLI::App& bench);

}  // namespace sumac::bench
