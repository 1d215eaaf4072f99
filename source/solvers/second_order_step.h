#pragma once

#include <optional>

#include "dirichlet_motion.h"
#include "step.h"

namespace sumac::detail {

/// Leapfrog and generalized alpha, for M u'' + F(t, u) = 0.
class SecondOrderStep final : public Step {
 public:
  SecondOrderStep(TimeProblem& problem, const TimeOptions& options, LinearSolver<double>* solver,
                  TimeResult& counts);

  bool is_explicit() const override { return options_.scheme == TimeScheme::leapfrog; }
  StableReach stable_reach() const override;

  void resume(double time, const Vector<double>& u, Vector<double>* velocity) override;
  void attempt(const Vector<double>& u, const Interval& interval) override;
  const Vector<double>& attempted() override { return work_[new_state]; }
  void accept(Vector<double>& u, const Interval& interval) override;
  const Vector<double>* acceleration() override;

  void renew_solver() override { stages_.renew(); }
  void save(SolverState& state) override;
  void restore(SavedState& state) override;

 private:
  enum Slot { new_state, new_velocity, new_acceleration, present_acceleration, load };

  /// Drops the lags of generalized alpha unless the state is what the last accepted step gave.
  void check_history(const Vector<double>& u, const Vector<double>& velocity);
  void leapfrog(const Vector<double>& u, const Interval& interval);
  void generalized_alpha(const Vector<double>& u, const Interval& interval);
  /// Solves M a = -F(time, u) with zero Dirichlet entries.
  void accelerate(Vector<double>& a, double time, const Vector<double>& u);
  void require_acceleration();
  /// The ratio of a step to the one before, or infinity if there is none.
  double ratio_to_last(const Interval& interval) const;
  /// Over how long a time the Dirichlet data is differenced, after a step of `length`.
  double difference_span(double length) const;

  TimeProblem& problem_;
  TimeOptions options_;
  StageSolver stages_;
  std::optional<DirichletMotion> motion_;
  WorkVectors<double> work_;

  Vector<double>* velocity_ = nullptr;
  double time_ = 0;
  /// Whether M times the present acceleration is right, and whether its entries are too.
  bool has_acceleration_ = false;
  bool is_acceleration_imposed_ = false;
  /// The length of the step that led to the present state, if that is known.
  std::optional<double> last_length_;
  /// The history of generalized alpha; see `AlphaWeights`.
  Vector<double> velocity_lag_;
  Vector<double> acceleration_lag_;
  /// The checksums of u and the velocity, added, from `save` or `restore` until the next `resume`.
  std::optional<std::int64_t> checksum_;
  double longest_length_ = 0;
  double span_;
};

}  // namespace sumac::detail
