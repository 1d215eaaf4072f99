#pragma once

#include <functional>
#include <optional>
#include <string>

namespace sumac {

/// When a solver stops. It has converged once the l2 norm of the residual meets either tolerance,
/// or is as small as rounding lets it be.
struct StoppingRule {
  /// Relative to the right-hand side; for Newton, to the first residual.
  double relative_tolerance = 1e-10;
  double absolute_tolerance = 0;
  /// By default 10000, but 50 for Newton and 500 for LOBPCG.
  std::optional<int> max_iterations = std::nullopt;
  /// CG, MINRES, GMRES and LOBPCG only estimate the residual. This spends an apply to confirm
  /// their success.
  bool confirm_residual = true;
  /// A few rows with large entries can make up nearly all of the residual. So the correction that
  /// would come next must also be small beside the solution, and is enough where rounding keeps
  /// the residual from falling.
  bool check_correction = true;
};

/// Called on every rank with the first residual norm (iteration 0), and after each iteration.
using Monitor = std::function<void(int iteration, double residual)>;

/// Why a solver stopped. The first two mean that it converged.
enum class StopReason {
  tolerance_met,
  rounding_level,
  iteration_limit,
  not_finite,
  indefinite_operator,
  indefinite_preconditioner,
  stagnation,
  divergence,
  linear_solve_failed,
  line_search_failed,
  nonsymmetric_operator,
  incompatible_data,
};

/// How a solve went. It is the same on every rank.
struct SolverResult {
  /// The method's name, such as "CG".
  const char* solver = "";
  StopReason reason = StopReason::iteration_limit;
  int iterations = 0;
  double initial_residual = 0;
  double residual = 0;
  /// What else the user should know, if anything. `message()` ends with it.
  std::string note;

  bool converged() const {
    return reason == StopReason::tolerance_met || reason == StopReason::rounding_level;
  }
  /// Says what happened and, after a failure, what to try.
  std::string message() const;
  /// Throws a SolverError with `message()` unless the solve converged.
  void require_success() const;
};

}  // namespace sumac
