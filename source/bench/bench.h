#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace sumac::bench {

/// Adds --degree, --geometry and --dofs, of which the first two take lists.
void add_box_options(CLI::App& command, std::vector<int>& degrees,
                     std::vector<std::string>& geometries, double& dofs);

/// Adds `bench` and its subcommands.
void add_commands(CLI::App& app);

}  // namespace sumac::bench
