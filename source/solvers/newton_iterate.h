#pragma once

#include <functional>

#include "null_modes.h"
#include "sumac/solvers/newton.h"

namespace sumac::detail {

/// Newton's iterate u with its residual r, and the moves from there along -step.
class NewtonIterate {
 public:
  /// The size of a residual vector with the given l2 norm, which a move must lower.
  using Merit = std::function<double(const Vector<double>& r, double norm)>;

  /// This class uses the first `n_vectors` work vectors.
  static constexpr int n_vectors = 5;

  NewtonIterate(const NewtonCallbacks& problem, const NullModes<double>& null_modes,
                Vector<double>& u, WorkVectors<double>& work);

  const Vector<double>& r() const { return r_; }
  double residual() const { return residual_; }
  Vector<double>& step() { return step_; }
  /// A work vector, which any call may overwrite.
  Vector<double>& spare() { return spare_; }

  /// After the free constants have changed: removes them from u, and evaluates F again.
  void follow_null_modes();
  /// See `NullModes::judge`. Overwrites the trial of a step.
  Imbalance imbalance(OperatorRef<double> J);

  /// Evaluates F after the full step, and returns its norm.
  double try_full_step() { return try_length(1); }
  const Vector<double>& trial_r() const { return trial_r_; }

  /// Call `try_full_step` first. Halves the step until `merit` falls enough (Armijo's rule), which
  /// NaN never does. Returns whether it has moved.
  bool search_line(const Merit& merit);

  /// A line search for an F that is the gradient of an energy: it moves near the minimum along
  /// the step. Across the kinks of a law, as in plasticity, that allows far longer steps than the
  /// residual's norm does.
  bool search_energy();

  /// The rounding error of F near u, in the spare vector. Overwrites the trial of a step.
  const Vector<double>& rounding_error();

  bool is_zero_a_root();

 private:
  double evaluate(Vector<double>& r, const Vector<double>& u) const;
  double try_length(double length);
  void move_to_trial();
  void lengthen_step(const Merit& merit, double after_full_step);

  const NewtonCallbacks& problem_;
  const NullModes<double>& null_modes_;
  Vector<double>& u_;
  Vector<double>& r_;
  Vector<double>& step_;
  Vector<double>& trial_;
  Vector<double>& trial_r_;
  Vector<double>& spare_;
  double residual_;
  /// The trial vectors hold the point at this share of the step, unless it is zero.
  double trial_length_ = 0;
  double trial_residual_ = 0;
  /// Whether the last full step lowered the merit only by a factor of 2 to 5, as it does far from
  /// the root of u^p or of an exponential.
  bool was_creeping_ = false;
};

}  // namespace sumac::detail
