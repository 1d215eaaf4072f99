#pragma once

// The flux, which is -diffusivity grad u, or the stress as xx, yy, zz, xy, yz, xz.

#include <optional>

#include "run/point_states.h"
#include "sumac/io/output.h"

namespace sumac::cli {

/// The flux or the stress at one point of an evaluator, from the cell that it has found.
template <int dim>
std::vector<double> flux_at(const Layout& layout, const PointLocation<dim>& location,
                            const PointStates<dim>& state, std::size_t point, double time);

/// Makes what a picture shows of a solution. All calls are collective.
template <int dim>
class PictureFields {
 public:
  PictureFields(const Layout& layout, const Spaces<dim>& spaces);

  /// u, the nodal average of the flux or the stress, and the von Mises stress of that average. For
  /// a flow, u and the pressure.
  std::vector<OutputField> operator()(double time, const Vector<double>& state) const;

 private:
  std::vector<OutputField> of_elasticity(double time, const Vector<double>& state) const;

  const Layout& layout_;
  Spaces<dim> spaces_;
  /// The space of the flux or the stress. A flow has none.
  std::optional<FunctionSpace<dim>> flux_space_;
  /// The space of the von Mises stress. Only elasticity has it.
  std::optional<FunctionSpace<dim>> scalar_space_;
};

}  // namespace sumac::cli
