// sumac-peer-dealii times the problems of `sumac bench` with deal.II's own MatrixFree.

#include <fmt/format.h>
#include <mpi.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "dealii/measure.h"

namespace {

using namespace sumac::bench;

void print(const Case& benchmark, const Measurement& result, bool json) {
  const double rate = 1e-9 * result.n_dofs / result.apply_seconds;
  if (json) {
    const nlohmann::ordered_json row{
        {"problem", benchmark.problem},   {"degree", benchmark.degree},
        {"geometry", benchmark.geometry}, {"n_dofs", result.n_dofs},
        {"gdofs_per_second", rate},       {"setup_seconds", result.setup_seconds},
        {"checksum", result.checksum},    {"simd_lanes", result.simd_lanes}};
    fmt::print("{}\n", row.dump());
  } else {
    fmt::print("{} degree {} {}: {} DoFs, {:.4g} GDoF/s, set-up {:.3g} s, checksum {:.12g}\n",
               benchmark.problem, benchmark.degree, benchmark.geometry, result.n_dofs, rate,
               result.setup_seconds, result.checksum);
  }
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  const auto dealii = initialize_dealii(argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  std::string problem;
  std::vector<int> degrees{4};
  std::vector<std::string> geometries{"curved"};
  double dofs = 2e6;
  bool json = false;
  CLI::App app("Times one dst = A src with deal.II's MatrixFree, on the box of `sumac bench`.");
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("problem", problem)
      ->required()
      ->check(CLI::IsMember({"bp1", "bp3", "bp5", "sip", "stokes"}));
  app.add_option("--degree", degrees)
      ->allow_extra_args(false)
      ->check(CLI::IsMember(std::vector<int>{PEER_DEGREES}));
  app.add_option("--geometry", geometries)
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"cartesian", "deformed", "curved"}));
  app.add_option("--dofs", dofs, "The size to come near, from 1 to 2e9");
  app.add_flag("--json", json, "Print one JSON object a line");
  try {
    app.parse(argc, argv);
    if (!(dofs >= 1 && dofs <= 2e9)) throw CLI::ValidationError("--dofs", "must be from 1 to 2e9");
    if (problem == "stokes") {
      if (app.count("--geometry") > 0 || (app.count("--degree") > 0 && degrees != std::vector{2}))
        throw CLI::ValidationError("stokes", "has only degree 2, on the Cartesian cube");
      degrees = {2};
      geometries = {"cartesian"};
    }
  } catch (const CLI::ParseError& error) {
    if (rank == 0) app.exit(error);
    return error.get_exit_code() == 0 ? 0 : 2;
  }

  for (const int degree : degrees)
    for (const std::string& geometry : geometries) {
      const Case benchmark{problem, degree, geometry, dofs};
      const Measurement result = measure(benchmark);
      if (rank == 0) print(benchmark, result, json);
    }
}
