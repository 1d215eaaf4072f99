#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace sumac::bench {

/// Adds --dofs.
void add_size_option(CLI::App& command, double& dofs);

/// Adds --degree, --geometry and --dofs, of which the first two take lists.
void add_box_options(CLI::App& command, std::vector<int>& degrees,
                     std::vector<std::string>& geometries, double& dofs);

/// Adds --mesh, which it returns, and --refinements. Call it after `add_box_options`.
CLI::Option* add_mesh_options(CLI::App& command, std::string& path, int& refinements);

/// Adds `bench` and its subcommands.
void add_commands(CLI::App& app);

}  // namespace sumac::bench
