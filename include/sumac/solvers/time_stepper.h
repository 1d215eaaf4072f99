#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "sumac/linalg/detail/solver_state.h"
#include "sumac/solvers/linear_solver.h"
#include "sumac/solvers/time_problem.h"

namespace sumac {

/// doc/time_stepping.md gives the order, the cost and the stability of each.
enum class TimeScheme {
  forward_euler,
  ssp_rk3,
  rk4,
  bogacki_shampine,  ///< An embedded pair of orders 3 and 2.
  dormand_prince,    ///< An embedded pair of orders 5 and 4.
  backward_euler,
  crank_nicolson,
  theta,  ///< With `TimeOptions::theta`.
  bdf2,
  sdirk2,
  sdirk3,
  leapfrog,           ///< For M u'' + F = 0, and explicit.
  generalized_alpha,  ///< For M u'' + F = 0, and implicit. With `TimeOptions::spectral_radius`.
};

struct TimeOptions {
  TimeScheme scheme = TimeScheme::sdirk2;
  /// The longest step or, under step control, the first.
  double step = 0;
  double start_time = 0;
  /// The weight of the step's end in `TimeScheme::theta`.
  double theta = 0.5;
  /// Either tolerance turns on the step control of an embedded pair. It keeps the root mean square
  /// of each step's error over `absolute_tolerance + relative_tolerance |u|` below one.
  double relative_tolerance = 0;
  double absolute_tolerance = 0;
  /// No failed step is retried with less than this. By default it is `step` / 1000 or, under step
  /// control, `step` / 1e10.
  std::optional<double> min_step = std::nullopt;
  int max_newton_iterations = 20;
  /// A bound on all steps, under step control too. A long step can pass over a pulse in the data.
  std::optional<double> max_step = std::nullopt;
  /// Multiplies `absolute_tolerance` by the largest magnitude that the solution has had, once that
  /// is not zero. Step control then does not depend on the unit of `u`.
  bool scale_absolute_tolerance = false;
  /// The factor by which a step of `TimeScheme::generalized_alpha` damps modes that are far too
  /// fast for it. At 1 it damps nothing, and is the trapezoidal rule.
  double spectral_radius = 0.9;
};

/// How far a stepper has come. The counts run from its start, and are the same on every rank.
struct TimeResult {
  double time = 0;
  std::int64_t steps = 0;
  /// The steps that failed or were too inaccurate.
  std::int64_t rejected_steps = 0;
  std::int64_t newton_iterations = 0;
  /// The iterations of all linear solves, including those with the mass matrix.
  std::int64_t linear_iterations = 0;
  /// Why the stepper stopped short. Empty if it did not.
  std::string failure;
  /// The first `note` that a solve has had, such as a warning that rounding has cost accuracy.
  std::string note;

  bool succeeded() const { return failure.empty(); }
  /// Throws a SolverError with `failure`, if there is one.
  void require_success() const;
};

/// Solves M du/dt + F(t, u) = 0, or M u'' + F(t, u) = 0. It advances M u with the boundary columns,
/// so it needs no time derivative of the Dirichlet data.
class TimeStepper {
 public:
  /// Solves with CG, or for coupled fields with GMRES. `problem` must outlive this object.
  TimeStepper(TimeProblem& problem, const TimeOptions& options);
  /// Solves with `solver`, whose tolerances hold for Newton too, and which must outlive this
  /// object.
  TimeStepper(TimeProblem& problem, const TimeOptions& options, LinearSolver<double>& solver);
  TimeStepper(TimeStepper&&) noexcept;
  TimeStepper& operator=(TimeStepper&&) noexcept;
  ~TimeStepper();

  /// Takes `u` from `time()` to exactly `end_time`, in equal steps as far as it can. Call it once
  /// for each output time. After a failure or an exception, `u` is the last good state, and
  /// `time()` its time. A step leaves the function's values at hanging and periodic nodes.
  /// Collective.
  [[nodiscard]] TimeResult advance(Vector<double>& u, double end_time);
  /// Advances M u'' + F(t, u) = 0 in the same way, with `leapfrog` or `generalized_alpha`. Each
  /// step updates `velocity` along with `u`, before it calls the monitor.
  [[nodiscard]] TimeResult advance(Vector<double>& u, Vector<double>& velocity, double end_time);

  /// u'' of the state at `time()`, with its Dirichlet entries. It holds until the next step, and
  /// may cost a solve with M. Collective.
  const Vector<double>& acceleration() const;

  double time() const;

  /// Estimates the longest step that is stable for the state `u` at `time()`. It is infinite if the
  /// scheme has no limit, or if no estimate can be trusted. Without step control, `advance` fails
  /// rather than take a longer step. Collective.
  double stability_limit(const Vector<double>& u);

  /// Called on every rank after each accepted step. It may save a checkpoint.
  std::function<void(double time, const Vector<double>& u)> monitor;

  /// \cond INTERNAL
  detail::SolverState save_state();
  void restore_state(detail::SolverState state);
  /// \endcond

 private:
  class Run;
  std::unique_ptr<Run> run_;
};

}  // namespace sumac
