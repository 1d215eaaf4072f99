#pragma once

#include "coupled/spaces.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"

namespace sumac::testing {

// Functions that the Taylor-Hood space holds exactly on straight cells.
inline const auto quadratic_velocity = [](const Point<2>& x) {
  return Point<2>{x[0] * x[1] + 1, x[0] * x[0] - 3 * x[1]};
};
inline const auto linear_pressure = [](const Point<2>& x) { return 2 + x[0] - 4 * x[1]; };

template <class Number = double>
Vector<Number> polynomial_flow(const MixedSpace<2>& space) {
  Vector<Number> u(space.index_map());
  interpolate(space.field(0), quadratic_velocity, u.block(0));
  interpolate(space.field(1), linear_pressure, u.block(1));
  return u;
}

template <class Number>
void expect_polynomial_flow(const MixedSpace<2>& space, const Vector<Number>& u) {
  EXPECT_LE(l2_error(space.field(0), u.block(0), quadratic_velocity), tolerance<Number>());
  EXPECT_LE(l2_error(space.field(1), u.block(1), linear_pressure), tolerance<Number>());
}

}  // namespace sumac::testing
