#pragma once

#include "bench.h"

namespace sumac::bench {

/// Adds `bp1`, `bp3`, `bp5` and `sip` to the `bench` command.
void add_apply_commands(CLI::App& bench);

}  // namespace sumac::bench
