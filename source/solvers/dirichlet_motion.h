#pragma once

#include "stage_solver.h"

namespace sumac::detail {

/// A scheme of second order advances M u, M u' and M u'' with their boundary columns, and so needs
/// no derivative of the Dirichlet data. Many vectors have the same product with M. This class turns
/// one of them into the one that has the right Dirichlet entries. All calls are collective.
class DirichletMotion {
 public:
  /// M must be regular. The data is never evaluated before `start_time`. `u` gives the layout.
  DirichletMotion(TimeProblem& problem, StageSolver& stages, double start_time,
                  const Vector<double>& u);

  const std::shared_ptr<const IndexMap>& index_map() const { return change_.index_map(); }

  /// Gives `state` the data of `time`, and the entries of `old_state` where there is no data.
  void impose_values(Vector<double>& state, const Vector<double>& old_state, double time);

  /// Gives `rate` the first or second derivative of the data at `time`, from a cubic through its
  /// values over the last `duration`. It also sets the hanging and periodic entries.
  void impose_derivative(Vector<double>& rate, int order, double time, double duration);

  /// Sets the hanging and periodic entries of `state`.
  void complete(Vector<double>& state);

 private:
  /// The Dirichlet entries of `x` have moved by `change_`. This restores M x.
  void balance_change(Vector<double>& x);

  TimeProblem& problem_;
  StageSolver& stages_;
  double start_time_;
  bool has_dependent_nodes_;
  /// The owned Dirichlet DoFs, and their data at the first node of the cubic.
  DeviceArray<LocalIndex> dofs_;
  DeviceArray<double> first_values_;
  /// These two vectors are zero except on Dirichlet DoFs.
  Vector<double> change_;
  Vector<double> sample_;
  /// The offsets of inhomogeneous constraints, and M times those, which must be taken out of a
  /// rate. Both vectors have no layout if there are no offsets.
  Vector<double> offsets_;
  Vector<double> mass_of_offsets_;
  WorkVectors<double> work_;
};

}  // namespace sumac::detail
