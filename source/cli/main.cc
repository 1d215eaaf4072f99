#include <CLI/CLI.hpp>
#include <iostream>

#include "bench/bench.h"
#include "sumac/base/error.h"
#include "sumac/base/runtime.h"

namespace {

enum ExitCode { success = 0, bad_input = 2, failed_solve = 3 };

}  // namespace

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  CLI::App app("Matrix-free finite elements for CPUs and GPUs.", "sumac");
  app.set_version_flag("--version", "sumac " SUMAC_VERSION);
  app.require_subcommand(1);
  sumac::bench::add_commands(app);

  // These errors reach all ranks alike, so one rank reports them.
  const auto report = [&](const sumac::Error& error, ExitCode code) {
    if (runtime.is_root()) std::cerr << "sumac: " << error.what() << '\n';
    return code;
  };
  try {
    app.parse(argc, argv);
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
