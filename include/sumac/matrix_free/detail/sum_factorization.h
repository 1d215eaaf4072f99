#pragma once

// Values go from the P nodes to the Q points one axis at a time, and are differentiated there:
// 2 dim sweeps, where a sweep per axis and derivative would take more.
//
// On entry and on return each thread has touched only its own line of each tile since the last
// barrier, so any call may follow any other.

#include "sumac/matrix_free/detail/team.h"

namespace sumac::detail {

/// Replaces the nodal `values` by those at the points, and computes the reference `gradient`.
template <bool with_gradient, class Team, class Basis>
SUMAC_FUNCTION void evaluate(const Team& team, const Basis& basis, typename Team::OwnLines& values,
                             typename Team::OwnLines* gradient) {
  constexpr int dim = Team::dim;
  constexpr int P = Basis::n_nodes;
  constexpr int Q = Basis::n_points;
  constexpr bool interpolates = !Basis::is_collocated;
  if constexpr (!interpolates && !with_gradient) return;

  const auto tile = team.tile(0, values);
  if constexpr (interpolates)
    team.template for_each_line<P, P>([&](int u, int v) {
      tile.template store<axis_c>(u, v, basis.values * values.template load<P>(u, v));
    });
  else
    team.publish(values, tile);
  team.barrier();

  if constexpr (interpolates && dim == 3) {
    team.template for_each_line<Q, P>([&](int u, int v) {
      tile.template store<axis_b>(u, v, basis.values * tile.template load<axis_b, P>(u, v));
    });
    team.barrier();
  }

  const auto derivative_tile = [&](Axis axis) {
    return team.tile(1 + axis, gradient[direction<dim>(axis)]);
  };
  if constexpr (dim > 1) {
    team.template for_each_line<Q, Q>([&](int u, int v) {
      Tensor<typename Team::Value, Q> line;
      if constexpr (interpolates) {
        line = basis.values * tile.template load<axis_a, P>(u, v);
        tile.template store<axis_a>(u, v, line);
      } else {
        line = tile.template load<axis_a, Q>(u, v);
      }
      if constexpr (with_gradient)
        derivative_tile(axis_a).template store<axis_a>(u, v, basis.derivatives * line);
    });
    if constexpr (interpolates || dim == 2) team.barrier();
  }
  if constexpr (interpolates) team.collect(tile, values);

  if constexpr (with_gradient) {
    if constexpr (dim == 3) {
      team.template for_each_line<Q, Q>([&](int u, int v) {
        derivative_tile(axis_b).template store<axis_b>(
            u, v, basis.derivatives * tile.template load<axis_b, Q>(u, v));
      });
      team.barrier();
      team.collect(derivative_tile(axis_b), gradient[direction<dim>(axis_b)]);
    }
    if constexpr (dim > 1) team.collect(derivative_tile(axis_a), gradient[direction<dim>(axis_a)]);
    team.template for_each_line<Q, Q>([&](int u, int v) {
      gradient[direction<dim>(axis_c)].store(u, v,
                                             basis.derivatives * values.template load<Q>(u, v));
    });
  }
}

/// The transpose of `evaluate`. The nodal result replaces `values`.
template <bool with_values, bool with_gradient, class Team, class Basis>
SUMAC_FUNCTION void integrate(const Team& team, const Basis& basis, typename Team::OwnLines& values,
                              typename Team::OwnLines* gradient) {
  constexpr int dim = Team::dim;
  constexpr int P = Basis::n_nodes;
  constexpr int Q = Basis::n_points;
  constexpr bool interpolates = !Basis::is_collocated;
  if constexpr (!interpolates && !with_gradient) return;

  const auto tile = team.tile(0, values);
  const auto derivative_tile = [&](Axis axis) {
    return team.tile(1 + axis, gradient[direction<dim>(axis)]);
  };
  if constexpr (with_gradient) {
    if constexpr (dim > 1) team.publish(gradient[direction<dim>(axis_a)], derivative_tile(axis_a));
    if constexpr (dim == 3) team.publish(gradient[direction<dim>(axis_b)], derivative_tile(axis_b));
    team.template for_each_line<Q, Q>([&](int u, int v) {
      auto line = basis.derivatives.transposed_times(
          gradient[direction<dim>(axis_c)].template load<Q>(u, v));
      if constexpr (with_values) line += values.template load<Q>(u, v);
      tile.template store<axis_c>(u, v, line);
    });
  } else {
    team.publish(values, tile);
  }
  team.barrier();

  if constexpr (with_gradient && dim == 3) {
    team.template for_each_line<Q, Q>([&](int u, int v) {
      const auto line = basis.derivatives.transposed_times(
          derivative_tile(axis_b).template load<axis_b, Q>(u, v));
      tile.template store<axis_b>(u, v, line + tile.template load<axis_b, Q>(u, v));
    });
    team.barrier();
  }

  if constexpr (dim > 1) {
    team.template for_each_line<Q, Q>([&](int u, int v) {
      auto line = tile.template load<axis_a, Q>(u, v);
      if constexpr (with_gradient)
        line += basis.derivatives.transposed_times(
            derivative_tile(axis_a).template load<axis_a, Q>(u, v));
      if constexpr (interpolates)
        tile.template store<axis_a>(u, v, basis.values.transposed_times(line));
      else
        tile.template store<axis_a>(u, v, line);
    });
    team.barrier();
  }

  if constexpr (interpolates) {
    if constexpr (dim == 3) {
      team.template for_each_line<Q, P>([&](int u, int v) {
        tile.template store<axis_b>(
            u, v, basis.values.transposed_times(tile.template load<axis_b, Q>(u, v)));
      });
      team.barrier();
    }
    team.template for_each_line<P, P>([&](int u, int v) {
      values.store(u, v, basis.values.transposed_times(tile.template load<axis_c, Q>(u, v)));
    });
  } else {
    team.collect(tile, values);
  }
}

}  // namespace sumac::detail
