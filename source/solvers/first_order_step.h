#pragma once

#include "basis.h"
#include "stage_solver.h"
#include "step.h"
#include "tableau.h"

namespace sumac::detail {

/// The Runge-Kutta schemes and BDF2, for M du/dt + F(t, u) = 0.
class FirstOrderStep final : public Step {
 public:
  FirstOrderStep(TimeProblem& problem, const TimeOptions& options, LinearSolver<double>* solver,
                 TimeResult& counts);

  bool is_explicit() const override { return tableau_.is_explicit(); }
  StableReach stable_reach() const override;
  int error_order() const override { return estimates_error_ ? tableau_.error_order : 0; }

  void resume(double time, const Vector<double>& u, Vector<double>* velocity) override;
  void attempt(const Vector<double>& u, const Interval& interval) override;
  double error(const Vector<double>& u, const Interval& interval) override;
  const Vector<double>& attempted() override;
  void accept(Vector<double>& u, const Interval& interval) override;

  void renew_solver() override { stages_.renew(); }
  void save(SolverState& state) override;
  void restore(SavedState& state) override;

 private:
  bool has_history() const { return options_.scheme == TimeScheme::bdf2 && last_length_; }
  /// Whether `u` is what the last accepted step gave.
  bool continues_history(const Vector<double>& u);
  void runge_kutta(const Vector<double>& u, const Interval& interval);
  void bdf2(const Vector<double>& u, const Interval& interval);
  Vector<double>& slope(std::size_t stage);
  /// x += factor * sum_j weight(j) F_j, over the first `count` stages.
  template <class Weight>
  void add_slopes(Vector<double>& x, double factor, std::size_t count, const Weight& weight);

  TimeProblem& problem_;
  TimeOptions options_;
  Tableau tableau_;
  bool estimates_error_;
  StageSolver stages_;
  WorkVectors<double> work_;
  std::vector<double> weights_;
  VectorList<double> terms_;

  /// The length of the step that led to the present state, if that is known.
  std::optional<double> last_length_;
  /// For BDF2, the state before that step.
  Vector<double> old_state_;
  /// The checksum of the present state, from `save` or `restore` until the next `resume`.
  std::optional<std::int64_t> checksum_;
  /// Whether F of the first stage is at hand, from a rejected step or from the last stage before.
  bool has_first_slope_ = false;
  bool has_dependent_nodes_ = false;
  /// The largest magnitude in the last attempt, and in all states before it.
  double attempted_size_ = 0;
  double largest_size_ = 0;
};

}  // namespace sumac::detail
