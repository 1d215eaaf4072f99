#pragma once

#include "problem/layout.h"
#include "run/device_formula.h"
#include "sumac/linalg/vector.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::cli {

/// Collective. The owned DoFs that a Dirichlet patch prescribes.
std::vector<LocalIndex> prescribed_dofs(const detail::SpaceArrays& space, const Patch& patch);

/// Collective. Sets `u` to a scalar formula's values at the nodes.
void interpolate(const detail::SpaceArrays& space, const Formula& formula, double time,
                 Vector<double>& u);

/// The Dirichlet values of a problem. All calls are collective.
class BoundaryValues {
 public:
  BoundaryValues(const Layout& layout, const detail::SpaceArrays& space);

  void apply(double time, Vector<double>& u);
  /// The number of DoFs that it sets in a vector like `u`, on all ranks.
  double count(const Vector<double>& u) const;

 private:
  /// Consecutive entries of `dofs_` that have one formula.
  struct Run {
    DeviceFormula formula;
    std::size_t first;
    std::size_t count;
  };

  int dim_;
  bool uses_time_ = false;
  std::optional<double> time_;
  std::vector<Run> runs_;
  /// Those of `runs_`, and then those whose value is zero.
  detail::DeviceArray<LocalIndex> dofs_;
  detail::DeviceArray<double> values_;
  /// For the DoFs of `runs_`.
  detail::DeviceArray<double> points_;
};

}  // namespace sumac::cli
