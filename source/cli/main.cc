#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <system_error>

#include "../bench/bench.h"
#include "commands.h"
#include "early_end.h"
#include "run/console.h"
#include "sumac/base/error.h"
#include "sumac/base/runtime.h"
#include "sumac/base/shutdown.h"

namespace {

enum ExitCode { success = 0, bad_input = 2, failed_write = 2, failed_solve = 3, out_of_memory = 4 };

struct Request {
  std::string path;
  std::vector<sumac::cli::Override> overrides;
  std::string simplices = "split";
  bool as_json = false;
};

void add_commands(CLI::App& app, Request& request) {
  CLI::App& run = *app.add_subcommand("run", "Solve the problem that an INI file describes");
  run.add_option("problem", request.path, "The problem file")->envname("SUMAC_CONFIG")->required();
  run.footer(
      "[equation] type is diffusion, elasticity, stokes or navier-stokes.\n"
      "Any key can be overridden as -section.key value or --section.key=value, as in\n"
      "  sumac run plate.ini -mesh.refinements 2 -output.filename result -output.report out.json\n"
      "-log_view prints where the time went. doc/command.md lists all keys.");
  run.callback([&] { sumac::cli::run_problem(request.path, request.overrides); });

  CLI::App& mesh = *app.add_subcommand("mesh", "Describe a mesh and its groups");
  mesh.add_option("file", request.path, "A Gmsh or Abaqus file")->required();
  mesh.add_option("--simplices", request.simplices, "What to do with triangles and tetrahedra")
      ->transform(CLI::IsMember({"split", "keep"}, CLI::ignore_case))
      ->capture_default_str();
  mesh.add_flag("--json", request.as_json, "Print JSON");
  mesh.callback([&] {
    using sumac::Simplices;
    const Simplices simplices = request.simplices == "keep" ? Simplices::keep : Simplices::split;
    sumac::cli::describe_mesh(request.path, simplices, request.as_json);
  });
}

/// Keeps the files that MPI opens from taking the place of a closed standard stream. Writing to
/// such a stream still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
}

int run_command(int argc, char** argv) {
  // Starting MPI takes a while, and only the problem file says whether this signal is welcome.
  if (argc > 1 && std::string_view(argv[1]) == "run") sumac::cli::catch_checkpoint_signal();
  const sumac::Runtime runtime(argc, argv);
  sumac::cli::handle_signals(runtime.is_root());
  // Memory may run out on one rank alone, which only the Runtime can handle.
  sumac::set_failure_report(
      {"sumac: Out of memory. Lower the refinements or the degree, or use more machines.",
       out_of_memory, sumac::cli::end_early});

  CLI::App app("Matrix-free finite elements for CPUs and GPUs.", "sumac");
  app.set_version_flag("--version", "sumac " SUMAC_VERSION);
  app.require_subcommand(1);
  Request request;
  add_commands(app, request);
  sumac::bench::add_commands(app);

  // These errors reach all ranks alike, so one rank reports them.
  const auto report = [&](const sumac::Error& error, ExitCode code) {
    if (runtime.is_root()) std::cerr << "sumac: " << error.what() << '\n';
    sumac::cli::end_early();
    return code;
  };
  try {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    if (!arguments.empty() && arguments[0] == "run")
      request.overrides = sumac::cli::take_overrides(arguments);
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (runtime.is_root()) app.exit(error);
    sumac::cancel_profile();
    return error.get_exit_code() == 0 ? success : bad_input;
  } catch (const sumac::InputError& error) {
    // The run may not have got far enough to know that the profile's path is an input.
    sumac::cancel_profile();
    return report(error, bad_input);
  } catch (const sumac::SolverError& error) {
    return report(error, failed_solve);
  } catch (const std::system_error&) {
    // This is how fmt::print fails, and main reports that.
    if (!sumac::cli::standard_output_failure()) throw;
    return failed_write;
  }
  return success;
}

}  // namespace

int main(int argc, char** argv) {
  occupy_closed_streams();
  const int code = run_command(argc, argv);
  const auto failure = sumac::cli::standard_output_failure();
  if (failure) std::cerr << "sumac: Cannot write to standard output: " << *failure << ".\n";
  const bool has_lost_output = failure || sumac::profile_has_failed();
  return code == success && has_lost_output ? failed_write : code;
}
