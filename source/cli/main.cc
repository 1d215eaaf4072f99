#include <CLI/CLI.hpp>
#include <iostream>

#include "bench/bench.h"
#include "commands.h"
#include "sumac/base/error.h"
#include "sumac/base/runtime.h"

namespace {

enum ExitCode { success = 0, bad_input = 2, failed_solve = 3 };

struct Request {
  std::string path;
  std::vector<sumac::cli::Override> overrides;
  bool as_json = false;
};

void add_commands(CLI::App& app, Request& request) {
  CLI::App& run = *app.add_subcommand("run", "Solve the problem that an INI file describes");
  run.add_option("problem", request.path, "The problem file")->envname("SUMAC_CONFIG")->required();
  run.footer(
      "Any key can be overridden as -section.key value or --section.key=value, as in\n"
      "  sumac run plate.ini -mesh.refinements 2 -output.filename result -output.report out.json\n"
      "-log_view prints where the time went. doc/command.md lists all keys.");
  run.callback([&] { sumac::cli::run_problem(request.path, request.overrides); });

  CLI::App& mesh = *app.add_subcommand("mesh", "Describe a Gmsh file and its groups");
  mesh.add_option("file", request.path, "The mesh")->required();
  mesh.add_flag("--json", request.as_json, "Print JSON");
  mesh.callback([&] { sumac::cli::describe_mesh(request.path, request.as_json); });
}

}  // namespace

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  CLI::App app("Matrix-free finite elements for CPUs and GPUs.", "sumac");
  app.set_version_flag("--version", "sumac " SUMAC_VERSION);
  app.require_subcommand(1);
  Request request;
  add_commands(app, request);
  sumac::bench::add_commands(app);

  // These errors reach all ranks alike, so one rank reports them.
  const auto report = [&](const sumac::Error& error, ExitCode code) {
    if (runtime.is_root()) std::cerr << "sumac: " << error.what() << '\n';
    return code;
  };
  try {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    if (!arguments.empty() && arguments[0] == "run")
      request.overrides = sumac::cli::take_overrides(arguments);
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (runtime.is_root()) app.exit(error);
    return error.get_exit_code() == 0 ? success : bad_input;
  } catch (const sumac::InputError& error) {
    return report(error, bad_input);
  } catch (const sumac::SolverError& error) {
    return report(error, failed_solve);
  }
  return success;
}
