#pragma once

namespace CLI {
class App;
}

namespace sumac::bench {

/// Adds `bench` and its subcommands.
void add_commands(CLI::App& app);

}  // namespace sumac::bench
