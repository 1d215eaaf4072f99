#pragma once

#include <optional>

#include "dirichlet_motion.h"
#include "step.h"

namespace sumac::detail {

/// Leapfrog and generalized alpha, for M u'' + F(t, u) = 0.
class SecondOrderStep final : public Step {
 public:
  SecondOrderStep(TimeProblem& problem, const TimeOptions& options, LinearSolver<double>& solver,
                  TimeResult& counts);

  bool is_explicit() const override { return options_.scheme == TimeScheme::leapfrog; }
  StableReach stable_reach() const override;

  void resume(double time, const Vector<double>& u, Vector<double>* velocity) override;
  void attempt(const Vector<double>& u, const Interval& interval) override;
  const Vector<double>& attempted() override { return work_[new_state]; }
  void accept(Vector<double>& u, const Interval& interval) override;
  const Vector<double>* acceleration() override;

 private:
  /// The lags belong to generalized alpha; see `AlphaWeights`.
  enum Slot {
    new_state,
    new_velocity,
    new_acceleration,
    present_acceleration,
    load,
    velocity_lag,
    acceleration_lag
  };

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
  double longest_length_ = 0;
  double span_;
};

}  // namespace sumac::detail
