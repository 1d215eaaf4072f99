#pragma once

#include "sumac/physics/detail/outflow_term.h"

namespace sumac {

/// Beside `stokes` or `navier_stokes` with the symmetric stress, this linear form makes
/// viscosity du/dn = p n the condition on `groups`, so that a parabolic profile leaves unchanged.
/// It is the integral of -viscosity (grad u^T n) . v over those faces, and is not symmetric.
///
/// The viscosity is a number, `std::cref(variable)`, a `coefficient`, or the `PointData` of a
/// `Boundary` with the same faces.
template <class Viscosity>
auto outflow(BoundaryGroups groups, const Viscosity& viscosity) {
  return detail::OutflowForm<detail::CapturedCoefficient<Viscosity>>{
      {}, std::move(groups), detail::capture_coefficient(viscosity)};
}

}  // namespace sumac
