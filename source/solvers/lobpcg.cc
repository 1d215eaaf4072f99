#include "sumac/solvers/lobpcg.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "eigen_verdict.h"
#include "progress.h"
#include "search_space.h"
#include "solve_nesting.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac {
namespace {

using detail::SearchSpace, detail::EigenVerdict;

constexpr int iterations_between_refreshes = 10;

/// The last wanted pair converges at a rate set by its gap to the first pair outside the block. So
/// a few more vectors save many iterations, above all if `count` cuts through a cluster.
int block_width(int count) { return count + std::max(3, count / 5); }

/// Adapts a search to a potential: the shift of the preconditioner, and the width of the block.
class Tuner {
 public:
  explicit Tuner(const std::function<void(double)>& shift_preconditioner)
      : shift_preconditioner_(shift_preconditioner), may_widen_(shift_preconditioner) {}

  /// The lowest pair that is left converges best if the shift cancels its value. The shift may lag
  /// by the spread of the block, since a new one costs a set-up.
  void review_shift(int iteration, const std::vector<double>& values, int first_active) {
    if (!shift_preconditioner_ || iteration < 2) return;
    const double value = values[first_active];
    if (std::abs(value + shift_) <= values.back() - value) return;
    shift_ = -value;
    shift_preconditioner_(shift_);
  }

  /// Equal potential wells give clusters of eigenvalues, and a block that ends within one converges
  /// slowly.
  bool wants_wider_block(int iteration, double residual) {
    if (!may_widen_ || iteration % 10 != 0) return false;
    may_widen_ = residual <= 1e-2 * std::exchange(last_residual_, residual);
    return !may_widen_;
  }

 private:
  const std::function<void(double)>& shift_preconditioner_;
  bool may_widen_;
  double shift_ = HUGE_VAL;
  double last_residual_ = HUGE_VAL;
};

/// Tells when a residual has ceased to fall. The slower it fell so far, the longer that takes.
class StallWatch {
 public:
  bool has_stalled(int iteration, double residual) {
    if (residual < record_ / 2) {
      record_ = residual;
      record_iteration_ = iteration;
    }
    return iteration - record_iteration_ >= std::max(10, record_iteration_ / 2);
  }

 private:
  double record_ = HUGE_VAL;
  int record_iteration_ = 0;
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
EigenVerdict iterate(SearchSpace& space, int count, OperatorRef<double> preconditioner,
                     const LOBPCG& method, detail::Progress& progress) {
  const StoppingRule& rule = method.rule;
  std::vector<double> gains;
  const auto judge_new_block = [&] {
    gains.assign(space.ritz_values().size(), HUGE_VAL);
    return EigenVerdict(space, gains, count, rule);
  };
  Tuner tuner(method.shift_preconditioner);
  StallWatch watch;
  space.start(preconditioner);
  EigenVerdict verdict = judge_new_block();
  progress.start(verdict.worst(), 1, 0);
  while (!verdict.converged()) {
    if (progress.is_at_limit()) {
      progress.stop(StopReason::iteration_limit);
      return verdict;
    }
    const int iteration = progress.iterations();
    if (tuner.wants_wider_block(iteration, verdict.worst())) {
      space.widen();
      verdict = judge_new_block();
      continue;
    }
    const std::vector<double> last_values = space.ritz_values();
    tuner.review_shift(iteration, last_values, verdict.active.front());
    const bool has_moved = space.improve(verdict.active, preconditioner);
    gains.assign(last_values.size(), 0);
    for (const int j : verdict.active) gains[j] = last_values[j] - space.ritz_values()[j];

    const bool has_stalled = watch.has_stalled(iteration, verdict.worst()) || !has_moved;
    verdict = EigenVerdict(space, gains, count, rule, has_stalled);
    if ((verdict.converged() && rule.confirm_residual) ||
        (iteration + 1) % iterations_between_refreshes == 0) {
      space.refresh();
      verdict = EigenVerdict(space, gains, count, rule, has_stalled);
    }
    if (!has_moved && !verdict.converged()) {
      progress.stop(StopReason::stagnation);
      return verdict;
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
  const detail::SolveNesting nesting;
  detail::Progress progress("LOBPCG", rule, /*default_limit=*/500, monitor);
  require_on_columns(grid, index_map);
  mpi::fail_together(grid.communicator(),
                     [&] { require_valid_count(count, index_map->n_global(), "DoFs"); });
  detail::BlockOperators operators(grid, index_map,
                                   (shift_preconditioner ? 2 : 1) * block_width(count));
  SearchSpace space(operators, K, M, block_width(count), skip_identity_rows);
  require_valid_count(count, space.n_free_rows(), "free DoFs");

  EigenResult result;
  try {
    result.residuals = iterate(space, count, preconditioner, *this, progress).residuals;
    result.eigenvalues.assign(space.ritz_values().begin(), space.ritz_values().begin() + count);
    result.modes = operators.to_vectors(space.ritz_vectors().columns(0, count));
    result.rounding_errors = space.rounding_errors(count);
  } catch (const detail::NotFinite&) {
    progress.correct(std::numeric_limits<double>::quiet_NaN());
  }
  static_cast<SolverResult&>(result) = progress.result();
  return result;
}

}  // namespace sumac
