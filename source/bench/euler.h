#pragma once

namespace CLI {
class App;
}

namespace sumac::bench {

/// Adds `euler`, which times an explicit stage of Euler's equations on a discontinuous space.
void add_euler_command(CLI::App& bench);

}  // namespace sumac::bench
