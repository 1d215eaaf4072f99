#include "sumac/solvers/lobpcg.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "progress.h"
#include "search_space.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac {
namespace {

using detail::SearchSpace;

/// A residual is rounding error if it is this small beside the terms of K x.
constexpr double rounding_level = 32 * std::numeric_limits<double>::epsilon();
constexpr int iterations_between_refreshes = 10;

/// The last wanted pair converges by its distance from the first one outside the block. So a few
/// more vectors save many iterations, above all if `count` cuts through a cluster.
int block_width(int count) { return count + std::max(3, count / 5); }

/// How the Ritz pairs stand against the stopping rule.
struct Verdict {
  /// The pairs that have not converged. The others are locked: they stay in the basis, but cost no
  /// operator or preconditioner.
  std::vector<int> active;
  /// Relative, for the wanted pairs.
  std::vector<double> residuals;
  bool meets_tolerance = true;

  Verdict(const std::vector<SearchSpace::Norms>& norms, int count, const StoppingRule& rule) {
    for (int j = 0; j < static_cast<int>(norms.size()); ++j) {
      const auto [residual, reference, terms] = norms[j];
      const double tolerance =
          std::max(rule.relative_tolerance * reference, rule.absolute_tolerance);
      const double floor = rounding_level * terms;
      if (residual > std::max(tolerance, floor)) active.push_back(j);
      if (j >= count) continue;
      residuals.push_back(residual == 0 ? 0 : residual / (reference > floor ? reference : terms));
      meets_tolerance = meets_tolerance && residual <= tolerance;
    }
  }

  bool converged() const {
    return active.empty() || active.front() >= static_cast<int>(residuals.size());
  }
  double worst() const { return *std::max_element(residuals.begin(), residuals.end()); }
};

void require_valid_count(int count, GlobalIndex n_rows, const char* kind_of_rows) {
  if (count < 1 || count > n_rows)
    throw InputError(fmt::format(
        "LOBPCG: cannot find {} eigenvalues of a problem with {} {}. Ask for at least one, and at "
        "most that many.",
        count, n_rows, kind_of_rows));
}

MPI_Comm communicator_of(const std::shared_ptr<const IndexMap>& index_map) {
  if (!index_map) throw UsageError("LOBPCG: the layout is null. Pass the operators' index map.");
  return index_map->communicator();
}

void require_on_columns(const ProcessGrid& grid, const std::shared_ptr<const IndexMap>& index_map) {
  mpi::fail_together(grid.communicator(), [&] {
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(communicator_of(index_map), grid.column_communicator(), &relation);
    if (relation != MPI_IDENT && relation != MPI_CONGRUENT)
      throw UsageError(
          "LOBPCG: the problem does not live on a column of the grid. Build its mesh on "
          "grid.column_communicator().");
  });
}

/// Returns the last verdict, and leaves the reason for stopping in `progress`.
Verdict iterate(SearchSpace& space, int count, OperatorRef<double> preconditioner,
                const StoppingRule& rule, detail::Progress& progress) {
  space.start();
  Verdict verdict(space.measure(), count, rule);
  progress.start(verdict.worst(), 1, 0);
  while (!verdict.converged()) {
    const bool may_go_on = !progress.is_at_limit();
    if (!may_go_on || !space.improve(verdict.active, preconditioner)) {
      progress.stop(may_go_on ? StopReason::stagnation : StopReason::iteration_limit);
      return verdict;
    }
    verdict = Verdict(space.measure(), count, rule);
    if ((verdict.converged() && rule.confirm_residual) ||
        (progress.iterations() + 1) % iterations_between_refreshes == 0) {
      space.refresh();
      verdict = Verdict(space.measure(), count, rule);
    }
    progress.advance(verdict.worst());
  }
  progress.stop(verdict.meets_tolerance ? StopReason::tolerance_met : StopReason::rounding_level);
  return verdict;
}

}  // namespace

EigenResult LOBPCG::solve(OperatorRef<double> K, OperatorRef<double> M,
                          const std::shared_ptr<const IndexMap>& index_map, int count,
                          PreconditionerRef<double> preconditioner) const {
  return solve(ProcessGrid(communicator_of(index_map)), K, M, index_map, count, preconditioner);
}

EigenResult LOBPCG::solve(const ProcessGrid& grid, OperatorRef<double> K, OperatorRef<double> M,
                          const std::shared_ptr<const IndexMap>& index_map, int count,
                          PreconditionerRef<double> preconditioner) const {
  const LogEvent event("LOBPCG");
  detail::Progress progress("LOBPCG", rule, /*default_limit=*/500, monitor);
  require_on_columns(grid, index_map);
  mpi::fail_together(grid.communicator(),
                     [&] { require_valid_count(count, index_map->n_global(), "DoFs"); });
  detail::BlockOperators operators(grid, index_map, block_width(count));
  SearchSpace space(operators, K, M, block_width(count), skip_identity_rows);
  require_valid_count(count, space.n_free_rows(), "free DoFs");

  EigenResult result;
  try {
    result.residuals = iterate(space, count, preconditioner, rule, progress).residuals;
    result.eigenvalues.assign(space.ritz_values().begin(), space.ritz_values().begin() + count);
    result.modes = operators.to_vectors(space.ritz_vectors().columns(0, count));
  } catch (const detail::NotFinite&) {
    progress.correct(std::numeric_limits<double>::quiet_NaN());
  }
  static_cast<SolverResult&>(result) = progress.result();
  return result;
}

}  // namespace sumac
