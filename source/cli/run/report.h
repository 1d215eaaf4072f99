#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "run/console.h"

namespace sumac::cli {

/// A number for each component of the field.
using Components = std::vector<double>;
using NamedComponents = std::vector<std::pair<std::string, Components>>;

/// What came of the solve on one mesh.
struct Results {
  std::int64_t n_cells = 0;
  std::int64_t n_dofs = 0;
  double l2_norm = 0;
  double h1_seminorm = 0;
  Components integral;
  std::int64_t newton_iterations = 0;
  std::int64_t linear_iterations = 0;
  std::optional<std::int64_t> n_steps;
  std::optional<double> compliance;
  std::optional<double> l2_error;
  std::optional<double> h1_error;
  std::optional<double> pressure_error;
  std::vector<double> eigenvalues;
  /// Only the first rank has these two.
  NamedComponents probes;
  NamedComponents probe_stresses;
  /// The outward flux through each patch, or the force on it.
  NamedComponents groups;
  /// The integral of source - reaction - du/dt.
  Components net_source;
  /// Reasons to doubt the numbers above.
  std::vector<std::string> warnings;
};

void print_results(Console& console, const Results& results);

/// Prints a row for each mesh, with the rates of the errors.
void print_cycles(Console& console, const std::vector<Results>& cycles, int dim);

std::string json_report(const std::vector<Results>& cycles, int dim);

/// A JSON list with a report for each cycle, from which `read_reports` gets the results back.
std::string list_reports(const std::vector<Results>& cycles, int dim);

/// Throws an InputError if the text is no such list.
std::vector<Results> read_reports(const std::string& list);

}  // namespace sumac::cli
