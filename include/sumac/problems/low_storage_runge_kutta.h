#pragma once

#include "sumac/operators/inverse_mass.h"
#include "sumac/physics/residual.h"
#include "sumac/problems/detail/history.h"

namespace sumac {

/// Explicit steps of M du/dt + F(t, u) = 0 on a discontinuous space, where M is the matrix that
/// `InverseMass` inverts. The scheme has order 4 and five stages, and keeps one vector besides `u`.
/// No step depends on an earlier one, so `u` and the time are all that a checkpoint needs. All
/// calls are collective.
template <class Number>
class LowStorageRungeKutta {
 public:
  /// F is the sum of `terms`, as for a `Residual`.
  template <class Element, class... Terms>
  explicit LowStorageRungeKutta(const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : inverse_mass_(matrix_free),
        residual_(matrix_free, terms...),
        sum_(matrix_free.create_vector()) {
    static_assert(!(detail::keeps_history<Terms> || ...),
                  "sumac: LowStorageRungeKutta does not advance a law's history. Give the terms to "
                  "a TransientProblem, and step with TimeStepper.");
  }

  /// Takes `u` from `time` to `time + dt`. Throws a SolverError if the result is not finite, which
  /// is how steps that are too long end. The old state is then lost.
  void step(Vector<Number>& u, double time, double dt);

  /// Estimates a step that is stable near the state `u`, from the largest eigenvalue of M^-1 dF/du.
  /// It is infinite if F does not depend on `u`. It costs about ten steps, and allocates.
  double stable_step(const Vector<Number>& u, double time = 0);

  /// Call this after changing the `PointData` of a stock form. Other terms do not need it; see
  /// `Operator::update`.
  void update() { residual_.update(); }

 private:
  InverseMass<Number> inverse_mass_;
  Residual<Number> residual_;
  /// Within a step, a weighted sum of F at the stages so far.
  Vector<Number> sum_;
};

template <class Element, class... Terms>
LowStorageRungeKutta(const MatrixFree<Element>&, const Terms&...)
    -> LowStorageRungeKutta<typename Element::Number>;

}  // namespace sumac
