#include "bench.h"

#include <CLI/CLI.hpp>

#include "apply.h"
#include "checkpoint.h"
#include "euler.h"
#include "jacobian.h"
#include "solve.h"
#include "stokes.h"
#include "transpose.h"

namespace sumac::bench {

void add_size_option(CLI::App& command, double& dofs) {
  command.add_option("--dofs", dofs, "The size to come near, from 1 to 2e9")
      ->check([](const std::string& text) {
        const double value = std::strtod(text.c_str(), nullptr);
        return value >= 1 && value <= 2e9 ? "" : "must be from 1 to 2e9";
      });
}

void add_box_options(CLI::App& command, std::vector<int>& degrees,
                     std::vector<std::string>& geometries, double& dofs) {
  command.option_defaults()->always_capture_default()->delimiter(',');
  command.add_option("--degree", degrees, "One or more")
      ->check(CLI::IsMember(std::vector<int>{SUMAC_DEGREES}));
  command.add_option("--geometry", geometries, "One or more")
      ->check(CLI::IsMember({"cartesian", "deformed", "curved"}));
  add_size_option(command, dofs);
}

CLI::Option* add_mesh_options(CLI::App& command, std::string& path, int& refinements) {
  auto* mesh = command.add_option("--mesh", path, "A mesh file, in place of the box")
                   ->excludes("--geometry", "--dofs")
                   ->delimiter('\0');
  command.add_option("--refinements", refinements, "Of that mesh")->needs(mesh);
  return mesh;
}

void add_commands(CLI::App& app) {
  CLI::App& bench = *app.add_subcommand("bench", "Measure speed")->require_subcommand(1);
  add_apply_commands(bench);
  add_checkpoint_command(bench);
  add_euler_command(bench);
  add_jacobian_command(bench);
  add_solve_command(bench);
  add_stokes_command(bench);
  add_transpose_command(bench);
}

}  // namespace sumac::bench
