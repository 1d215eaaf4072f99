#pragma once

namespace CLI {
class App;
}

namespace sumac::bench {

/// Adds `jacobian`, which times derived Jacobians against kernels written by hand.
void add_jacobian_command(CLI::App& bench);

}  // namespace sumac::bench
