#include "transpose.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <optional>

#include "harness.h"
#include "sumac/base/log.h"
#include "sumac/linalg/transposer.h"

namespace sumac::bench {
namespace {

struct TransposeOptions {
  std::optional<std::string> grid;
  double megabytes = 8;
  int n_columns = 40;
  int repetitions = 5;
  bool json = false;
};

template <class Work>
double mean_seconds(int repetitions, const Work& work) {
  const Stopwatch stopwatch;
  for (int i = 0; i < repetitions; ++i) work();
  return stopwatch.seconds() / repetitions;
}

/// Moves as many bytes between the same ranks as a transposition, from host to host.
double bare_seconds(const ProcessGrid& grid, const TransposeOptions& options) {
  const auto count = static_cast<int>(1e6 * options.megabytes / sizeof(double) / grid.n_columns());
  const std::vector<double> sent(std::size_t{1} * count * grid.n_columns(), 1);
  std::vector<double> received(sent.size());
  const auto exchange = [&] {
    MPI_Alltoall(sent.data(), count, MPI_DOUBLE, received.data(), count, MPI_DOUBLE,
                 grid.row_communicator());
  };
  exchange();
  return mean_seconds(2 * options.repetitions, exchange);
}

/// Entries that all differ, also between ranks.
template <class Scalar>
std::vector<Scalar> distinct_entries(std::size_t count) {
  std::vector<Scalar> entries(count);
  const double fraction = 1.0 / (2 + mpi::rank(MPI_COMM_WORLD));
  for (std::size_t i = 0; i < count; ++i) {
    entries[i] = i + fraction;
    if constexpr (!std::is_same_v<Scalar, double>) entries[i] *= Scalar(1, 2);
  }
  return entries;
}

/// Adds the figures to `row`, and returns the table of timers.
template <class Scalar>
std::string measure(const ProcessGrid& grid, const TransposeOptions& options,
                    TransposeAlgorithm algorithm, int n_components, nlohmann::ordered_json& row) {
  const double n_entries = 1e6 * options.megabytes / sizeof(Scalar) * grid.n_columns();
  const auto n_groups =
      static_cast<std::size_t>(std::ceil(n_entries / options.n_columns / n_components));
  Transposer<Scalar> transposer(grid, n_groups * n_components, options.n_columns, n_components,
                                algorithm);
  auto block = transposer.create_linear_algebra_block(options.n_columns);
  auto transposed = transposer.create_columns_rows_block(options.n_columns);
  auto returned = transposer.create_linear_algebra_block(options.n_columns);
  const auto before = distinct_entries<Scalar>(block.view().size());
  block.copy_from_host(before);
  const auto round_trip = [&] {
    transposer.to_columns_rows(transposed, block);
    transposer.to_linear_algebra(returned, transposed);
  };

  round_trip();
  const auto after = returned.copy_to_host();
  double difference = 0;
  for (std::size_t i = 0; i < before.size(); ++i) difference += std::abs(after[i] - before[i]);
  row["difference"] = mpi::sum(grid.communicator(), difference);

  const Log log;
  row["seconds"] = mean_seconds(options.repetitions, round_trip) / 2;
  return log.table(grid.communicator());
}

void run(const TransposeOptions& options) {
  const ProcessGrid grid =
      options.grid ? ProcessGrid::parse(*options.grid) : ProcessGrid(1, mpi::size(MPI_COMM_WORLD));
  const bool is_root = mpi::rank(grid.communicator()) == 0;
  const double bare = bare_seconds(grid, options);
  auto rows = nlohmann::ordered_json::array();
  for (const bool is_real : {true, false})
    for (const auto algorithm : {TransposeAlgorithm::all_to_all, TransposeAlgorithm::gatherv})
      for (const int n_components : {1, 2}) {
        nlohmann::ordered_json row{
            {"scalar", is_real ? "real" : "complex"},
            {"algorithm", algorithm == TransposeAlgorithm::gatherv ? "gatherv" : "alltoall"},
            {"components", n_components}};
        const auto measure_scalar = is_real ? measure<double> : measure<std::complex<double>>;
        const std::string timers = measure_scalar(grid, options, algorithm, n_components, row);
        row["bare_alltoall_seconds"] = bare;
        rows.push_back(row);
        if (options.json) continue;
        print_row(row, false);
        if (is_root) fmt::print("{}\n", timers);
      }
  if (options.json && is_root) fmt::print("{}\n", rows.dump(2));
}

}  // namespace

void add_transpose_command(CLI::App& bench) {
  const auto options = std::make_shared<TransposeOptions>();
  CLI::App& command = *bench.add_subcommand("transpose", "Move a block of vectors between layouts");
  command.add_option("--grid", options->grid,
                     "Rows x columns of ranks, as in 2x5; one row if unset");
  command.option_defaults()->always_capture_default();
  command.add_option("--megabytes", options->megabytes, "Of the block on each rank, up to 16000");
  command.add_option("--columns", options->n_columns, "Of the block")->check(CLI::Range(1, 100000));
  command.add_option("--repetitions", options->repetitions, "Timed round trips")
      ->check(CLI::Range(1, 100000));
  command.add_flag("--json", options->json, "Print one JSON list, without the timers");
  command.callback([=] {
    if (!(options->megabytes > 0 && options->megabytes <= 16000))
      throw CLI::ValidationError("--megabytes", "must be above 0 and at most 16000");
    run(*options);
  });
}

}  // namespace sumac::bench
