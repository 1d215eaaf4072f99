#pragma once

namespace CLI {
class App;
}

namespace sumac::bench {

/// Adds `transpose` to the subcommands of `bench`.
void add_transpose_command(CLI::App& bench);

}  // namespace sumac::bench
