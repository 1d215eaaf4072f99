#pragma once

#include "sumac/matrix_free/matrix_free.h"

namespace sumac::detail {

/// Whether an element's quadrature and threads suit a `SeparableStokesKernel`.
template <class Mixed>
constexpr bool has_separable_stokes() {
  using Velocity = typename Mixed::template Field<0>;
  if constexpr (is_simplex<Velocity>)
    return false;
  else
    return Velocity::quadrature == Quadrature::gauss &&
           Velocity::n_points_1d == Velocity::n_nodes_1d;
}

/// Stokes' operator with the stress mu grad u - p I, for Cartesian cells and uniform coefficients.
///
/// There the pressure and all derivatives lie in the velocity's space, so the nodes can stand in
/// for the points. With the 1D mass matrix M, the derivative D and its adjoint E = M^-1 D^T M,
/// component i gets M M M (m u_i + sum_d E_d stress_id). That is 7 sweeps in place of 12.
template <class Mixed>
class SeparableStokesKernel {
  using Number = typename Mixed::Number;
  using Value = Simd<Number>;
  using Velocity = typename Mixed::template Field<0>;
  using Pressure = typename Mixed::template Field<1>;
  using Team = typename Cell<Mixed>::Team;
  using OwnLines = typename Team::OwnLines;
  static constexpr int dim = Mixed::dim;
  static constexpr int P = Velocity::n_nodes_1d;
  using Line = Tensor<Value, P>;

  /// Takes the pressure's nodes to the velocity's, as an element's basis takes nodes to points.
  struct Embedding {
    static constexpr int n_nodes = Pressure::n_nodes_1d;
    static constexpr int n_points = P;
    static constexpr bool is_collocated = false;
    LineMatrix<Value, P, n_nodes> values;
  };

 public:
  static constexpr int n_tiles = 3;
  static constexpr double flops_per_point =
      dim * (2 * dim + 1) * line_flops(P, P) / double{P} + dim * (2 * dim + 5) + 2 +
      2.0 * sweep_flops<dim, Embedding>(false) / Velocity::n_points;

  SeparableStokesKernel() {
    const Rule gauss = gauss_rule(P);
    const auto nodes = gauss_lobatto_rule(P).points;
    const auto to_points = lagrange_values(nodes, gauss.points);
    const auto to_nodes = lagrange_values(gauss.points, nodes);
    const auto slopes = lagrange_derivatives(nodes, gauss.points);
    const auto D = lagrange_derivatives(nodes, nodes);
    const auto pressure_nodes = gauss_lobatto_rule(Embedding::n_nodes).points;

    // M^-1 is to_nodes W^-1 to_nodes^T, where W holds the weights.
    std::vector<double> inverse_mass(P * P);
    for (int i = 0; i < P * P; ++i)
      for (int q = 0; q < P; ++q)
        inverse_mass[i] += to_nodes[i / P * P + q] * to_nodes[i % P * P + q] / gauss.weights[q];
    const std::vector<double> ones(P, 1.0);

    M_ = decltype(M_)(product(to_points, gauss.weights, to_points));
    D_ = decltype(D_)(D);
    E_ = decltype(E_)(product(inverse_mass, ones, product(slopes, gauss.weights, to_points)));
    L_ = decltype(L_)(product(inverse_mass, ones, product(slopes, gauss.weights, slopes)));
    embedding_.values = decltype(Embedding::values)(lagrange_values(pressure_nodes, nodes));
    tested_.values = decltype(Embedding::values)(
        product(to_points, gauss.weights, lagrange_values(pressure_nodes, gauss.points)));
  }

  Number viscosity = 0;
  Number mass = 0;

  SUMAC_FUNCTION void operator()(const Cell<Mixed>& cell, const Sources<Number, 2>& src,
                                 const Targets<Number, 2>& dst) const {
    const Team& team = cell.team;
    OwnLines u[dim];
    OwnLines p;
    NodeAccess<Team, Velocity>(team, src[0].map, cell.batch).gather(src[0].values, src[0].plain, u);
    NodeAccess<Team, Pressure>(team, src[1].map, cell.batch)
        .gather(src[1].values, src[1].plain, &p);
    detail::evaluate<false>(team, embedding_, p, nullptr);

    Lengths lengths{PackReader<Number, 1, 1>(cell.data.JxW, cell.batch)[0], {}};
    const PackReader<Number, 1, dim * dim> inverse(cell.data.inv_jacobian, cell.batch);
    for (int d = 0; d < dim; ++d) lengths.inverse[d] = inverse[d * (dim + 1)];

    // What the pressure's functions test: minus the volume times div u.
    OwnLines pressure_rows{};
    apply<axis_a>(team, lengths, u[direction<dim>(axis_a)], p, pressure_rows);
    if constexpr (dim == 3)
      apply<axis_b>(team, lengths, u[direction<dim>(axis_b)], p, pressure_rows);
    apply<axis_c>(team, lengths, u[direction<dim>(axis_c)], p, pressure_rows);

    NodeAccess<Team, Velocity>(team, dst[0].map, cell.batch)
        .scatter_add(u, cell.n_lanes, dst[0].values);
    detail::integrate<true, false>(team, tested_, pressure_rows, nullptr);
    NodeAccess<Team, Pressure>(team, dst[1].map, cell.batch)
        .scatter_add(&pressure_rows, cell.n_lanes, dst[1].values);
  }

 private:
  struct Lengths {
    Value volume;
    Tensor<Value, dim> inverse;
  };

  /// A^T diag(weights) B, for matrices of P rows.
  static std::vector<double> product(const std::vector<double>& A,
                                     const std::vector<double>& weights,
                                     const std::vector<double>& B) {
    const std::size_t n = B.size() / P;
    std::vector<double> result(P * n);
    for (std::size_t i = 0; i < result.size(); ++i)
      for (int q = 0; q < P; ++q) result[i] += A[q * P + i / n] * weights[q] * B[q * n + i % n];
    return result;
  }

  /// The volume times E_d stress_id on a line along `axis`. If that is the component's `own` axis,
  /// it takes the pressure from `exchange`, and leaves there the line's share of the volume times
  /// div u.
  template <Axis axis, Axis own>
  SUMAC_FUNCTION Line stress_term(const Lengths& lengths, const Line& u,
                                  [[maybe_unused]] Line& exchange) const {
    const Value inverse = lengths.inverse[direction<dim>(axis)];
    const Value area = lengths.volume * inverse;
    if constexpr (axis != own) {
      return (viscosity * area * inverse) * (L_ * u);
    } else {
      const Line flux = area * (D_ * u);
      const Line stress = (viscosity * inverse) * flux - area * exchange;
      exchange = flux;
      return E_ * stress;
    }
  }

  template <Axis axis, Axis own, class Tile>
  SUMAC_FUNCTION void add_stress_term(const Team& team, const Lengths& lengths, const Tile& u,
                                      const Tile& exchanged, const Tile& sums) const {
    team.template for_each_line<P, P>([&](int a, int b) {
      Line exchange{};
      if constexpr (axis == own) exchange = exchanged.template load<axis, P>(a, b);
      const Line sum = sums.template load<axis, P>(a, b) +
                       stress_term<axis, own>(lengths, u.template load<axis, P>(a, b), exchange);
      if constexpr (axis == own) exchanged.template store<axis>(a, b, exchange);
      // The sum is complete with axis a, which comes last.
      sums.template store<axis>(a, b, axis == axis_a ? M_ * sum : sum);
    });
    team.barrier();
  }

  /// Replaces the component of the velocity along the axis `own` by its integrals.
  template <Axis own>
  SUMAC_FUNCTION void apply(const Team& team, const Lengths& lengths, OwnLines& u,
                            const OwnLines& p, OwnLines& pressure_rows) const {
    OwnLines spare[2];
    const auto velocity = team.tile(0, u);
    const auto exchanged = team.tile(1, spare[0]);
    const auto sums = team.tile(2, spare[1]);
    const Value m = mass * lengths.volume;

    team.publish(u, velocity);
    team.template for_each_line<P, P>([&](int a, int b) {
      const Line line = u.template load<P>(a, b);
      Line exchange = p.template load<P>(a, b);
      sums.template store<axis_c>(a, b,
                                  m * line + stress_term<axis_c, own>(lengths, line, exchange));
      if constexpr (own == axis_c)
        pressure_rows.store(a, b, pressure_rows.template load<P>(a, b) - exchange);
      else
        exchanged.template store<axis_c>(a, b, exchange);
    });
    team.barrier();
    if constexpr (dim == 3) add_stress_term<axis_b, own>(team, lengths, velocity, exchanged, sums);
    add_stress_term<axis_a, own>(team, lengths, velocity, exchanged, sums);

    if constexpr (dim == 3) {
      team.template for_each_line<P, P>([&](int a, int b) {
        sums.template store<axis_b>(a, b, M_ * sums.template load<axis_b, P>(a, b));
      });
      team.barrier();
    }
    team.template for_each_line<P, P>([&](int a, int b) {
      u.store(a, b, M_ * sums.template load<axis_c, P>(a, b));
      if constexpr (own != axis_c)
        pressure_rows.store(
            a, b, pressure_rows.template load<P>(a, b) - exchanged.template load<axis_c, P>(a, b));
    });
  }

  LineMatrix<Value, P, P> M_;
  LineMatrix<Value, P, P, Reflection::flips_sign> D_;
  LineMatrix<Value, P, P, Reflection::flips_sign> E_;
  /// The product E D.
  LineMatrix<Value, P, P> L_;
  Embedding embedding_;
  /// The embedding followed by M, whose transpose tests with the pressure's shape functions.
  Embedding tested_;
};

}  // namespace sumac::detail
