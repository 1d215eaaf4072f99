// Times are not measured but modelled, for one nominal core, so that every run takes the same way.

#include "run/fallback.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "run/memory.h"

namespace sumac::cli {
namespace {

/// Multigrid is slow if a solve would take more iterations than this.
constexpr int slow_iterations = 55;
/// The rate of convergence is measured over this many iterations, after as many at the start.
constexpr int window = 10;

/// A factorization may take this long even to replace a small solve, since the rate of a slow solve
/// tends to get worse.
constexpr double free_seconds = 3;
constexpr double iteration_seconds_per_dof = on_gpu ? 3e-9 : 1.5e-7;
constexpr double assembly_seconds_per_entry = 5e-8;
constexpr double seconds_per_flop = 1e-10;

/// `review` sees each cost that fits into `memory` bytes on each rank.
DirectSolver factorize_in(const Operator<double>& A, double memory, const std::string& path,
                          const std::function<void(const FactorizationCost&)>& review) {
  return {
      A, {}, [&](const FactorizationCost& cost) {
        if (cost.bytes > memory)
          throw InputError(fmt::format(
              "{}: factorizing {} DoFs needs at least {:.3g} GB of memory on each rank, which has "
              "{:.3g} GB. Set method = auto in [solver], or use more machines.",
              path, A.index_map()->n_global(), 1e-9 * cost.bytes, 1e-9 * memory));
        review(cost);
      }};
}

}  // namespace

DirectSolver factorize(const Operator<double>& A, const std::string& path) {
  return factorize_in(A, host_bytes(), path, [](const FactorizationCost& /*cost*/) {});
}

void Fallback::use(const Operator<double>& A, PreconditionerRef<double> multigrid) {
  operator_ = &A;
  multigrid_ = multigrid;
}

void Fallback::use_factors(const Operator<double>& A, const std::string& path) {
  operator_ = &A;
  multigrid_.reset();
  direct_.reset();
  direct_.emplace(factorize(A, path));
}

void Fallback::reset() {
  operator_ = nullptr;
  multigrid_.reset();
  direct_.reset();
  direct_seconds_ = 0;
}

void Fallback::vmult(Vector<double>& dst, const Vector<double>& src) const {
  if (direct_)
    direct_->vmult(dst, src);
  else
    multigrid_.value().vmult(dst, src);
}

void Fallback::watch(int iteration, double residual) {
  if (iteration == 0) residuals_.clear();
  // The residual of CG goes up and down, so the least one so far tells the rate.
  residuals_.push_back(residuals_.empty() ? residual : std::min(residual, residuals_.back()));
  if (direct_ || !multigrid_ || iteration < 2 * window) return;
  const double gain = std::log(residuals_.rbegin()[window] / residuals_.back()) / window;
  const double to_gain = std::log(residuals_.back() / (tolerance_ * residuals_.front()));
  // A solve that stalls is expected to need some ten times as long as it has taken.
  const double remaining = to_gain > 0 ? std::min(to_gain / gain, 10.0 * iteration) : 0;
  if (iteration + remaining > slow_iterations)
    turn_within(free_seconds +
                2 * std::max<double>(remaining, iteration / 2.0) * iteration_seconds());
}

bool Fallback::turn_after_failure() {
  return !direct_ && multigrid_ && turn_within(std::numeric_limits<double>::max());
}

double Fallback::iteration_seconds() const {
  return iteration_seconds_per_dof * operator_->index_map()->n_global();
}

bool Fallback::turn_within(double seconds) {
  if (direct_seconds_ > seconds) return false;
  bool takes_too_long = false;
  try {
    // Half of the memory is left to the rest of the run.
    direct_.emplace(
        factorize_in(*operator_, host_bytes() / 2, "", [&](const FactorizationCost& cost) {
          const double assembly_seconds = assembly_seconds_per_entry * cost.n_cell_entries;
          // Finding out the flops takes the assembly, so that must be a small part of the time.
          direct_seconds_ = assembly_seconds +
                            (cost.flops > 0 ? seconds_per_flop * cost.flops : assembly_seconds);
          takes_too_long = direct_seconds_ > seconds;
          if (takes_too_long) throw SolverError("The factorization would take too long.");
        }));
  } catch (const Error&) {
    // Multigrid goes on. If it fails too, its message is the one to show.
    if (!takes_too_long) direct_seconds_ = HUGE_VAL;
  }
  return has_turned();
}

}  // namespace sumac::cli
