#pragma once

namespace CLI {
class App;
}

namespace sumac::bench {

/// Adds `checkpoint`, which times saving and loading a vector against plain writes and reads.
void add_checkpoint_command(CLI::App& bench);

}  // namespace sumac::bench
