#pragma once

#include "problem/layout.h"
#include "sumac/linalg/vector.h"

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

 private:
  struct Node {
    /// Null for zero.
    const Formula* formula;
    Variables at;
  };

  int dim_;
  bool uses_time_ = false;
  std::optional<double> time_;
  std::vector<Node> nodes_;
  detail::DeviceArray<LocalIndex> dofs_;
  detail::DeviceArray<double> values_;
};

}  // namespace sumac::cli
