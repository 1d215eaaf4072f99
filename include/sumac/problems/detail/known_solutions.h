#pragma once

#include "sumac/linalg/detail/solver_state.h"
#include "sumac/matrix_free/detail/device_constraints.h"

namespace sumac::detail {

class SavedState;

/// The solutions of a problem from which Newton's method can predict the next one: the latest, and
/// the one that was committed. All calls are collective.
class KnownSolutions {
 public:
  explicit KnownSolutions(std::shared_ptr<const DeviceConstraints<double>> constraints)
      : constraints_(std::move(constraints)) {}

  void set_latest(const Vector<double>& u);
  void set_committed(const Vector<double>& u);
  bool has_committed() const { return committed_.index_map() != nullptr; }
  void restore_committed(Vector<double>& u) const;

  /// The known solution that differs from `u` in Dirichlet values at most, or null if there is
  /// none. It leaves `u` minus that solution in `change`, and overwrites `work`.
  const Vector<double>* origin_of(const Vector<double>& u, Vector<double>& change,
                                  Vector<double>& work) const;

  void save(SolverState& state);
  void restore(SavedState& state);

 private:
  std::shared_ptr<const DeviceConstraints<double>> constraints_;
  /// Each of these vectors has no layout until it is set.
  Vector<double> latest_;
  Vector<double> committed_;
};

}  // namespace sumac::detail
