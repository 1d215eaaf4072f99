#pragma once

#include "run/spaces.h"
#include "sumac/fields/point_evaluator.h"

namespace sumac::cli {

/// A state at the points of an evaluator.
template <int dim>
struct PointStates {
  /// Collective.
  PointStates(const PointEvaluator<dim>& evaluator, const Spaces<dim>& spaces,
              const Vector<double>& state)
      : u(evaluator.evaluate(spaces.u, state.block(0))) {
    if (spaces.mixed) pressure = evaluator.evaluate(spaces.pressure(), state.block(1));
  }

  /// What a probe shows: the components of u, and in a flow then the pressure.
  std::vector<double> shown_at(const Layout& layout, std::size_t point) const {
    std::vector<double> shown(layout.n_components);
    for (int c = 0; c < layout.n_components; ++c) shown[c] = u.value(point, c);
    if (layout.problem.is_flow) shown.push_back(pressure.value(point));
    return shown;
  }

  PointValues<dim> u;
  /// Empty if the state has no pressure.
  PointValues<dim> pressure;
};

}  // namespace sumac::cli
