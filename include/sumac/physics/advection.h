#pragma once

// Transport by a given velocity, which is a `Tensor`, a `coefficient` of the point, or a field of a
// continuous space. Each component is carried alike.

#include "sumac/physics/detail/advection_term.h"
#include "sumac/physics/physics.h"

namespace sumac {

/// The linear form of div(velocity u). With b for the velocity and n for the normal, it is
///
///     -(u b, grad v) + <(b . n) u_upwind, v_inner - v_outer> + <max(b . n, 0) u, v>
///
/// over the cells, the interior faces and the boundary. So the integral of u changes only by what
/// crosses the boundary. A continuous element has no second term, and then nothing is upwinded.
template <class Velocity>
auto upwind_advection(const Velocity& velocity) {
  return detail::AdvectionForm<detail::CapturedVelocity<Velocity>>{
      {}, detail::capture_velocity(velocity)};
}

/// The data of `upwind_advection`: u = g wherever the velocity enters the domain. It is boundary
/// physics like `neumann`, and g has an entry for each component.
template <class Velocity, class G>
auto upwind_inflow(const Velocity& velocity, const G& g) {
  return detail::stock_physics<detail::EntityKind::boundary_face, detail::Inflow>(
      {}, detail::Entries::velocity_and_field, velocity, g);
}

}  // namespace sumac
