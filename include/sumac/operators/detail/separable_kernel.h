#pragma once

#include "sumac/matrix_free/cell.h"
#include "sumac/matrix_free/detail/flops.h"
#include "sumac/matrix_free/detail/vector_handle.h"

namespace sumac::detail {

/// The nodes of a hexahedron, ordered so that likely neighbours in a vector follow each other.
std::vector<std::uint16_t> nodes_in_vector_order(int degree);

/// On a Cartesian cell with constant coefficients, the operator is a sum of Kronecker products of
/// the 1D mass and stiffness matrices M and K, each scaled by the cell's lengths:
///
///   m M M M + k_a K M M + k_b M K M + k_c M M K.
///
/// That takes seven sweeps on the nodes, and never visits the points.
template <class Element, bool has_stiffness, bool has_mass>
class SeparableKernel {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  static constexpr int dim = Element::dim;
  static constexpr int P = Element::n_nodes_1d;

 public:
  using Batch = BatchBase<Element, dim, Team<Value, dim, P>>;
  static constexpr int n_tiles = has_stiffness ? 2 : 1;
  static constexpr double flops_per_point =
      (has_stiffness ? 3 * dim - 2 : dim) * line_flops(P, P) / double{P} +
      (has_stiffness ? 2 * dim - 1 + 2 * has_mass : 1);

  explicit SeparableKernel(const Rule& rule)
      : M_(gram_matrix(rule, lagrange_values)), K_(gram_matrix(rule, lagrange_derivatives)) {
    if constexpr (scatters_in_vector_order)
      scatter_order_ = upload("scatter_order", nodes_in_vector_order(P - 1));
  }

  void set_coefficients(Number stiffness, Number mass) {
    stiffness_ = stiffness;
    mass_ = mass;
  }

  SUMAC_FUNCTION void operator()(const Batch& cell, const Source<Number>& src,
                                 const Target<Number>& dst) const {
    using Access = NodeAccess<typename Batch::Team, Element>;
    OwnLines values[Element::n_components];
    Access(cell.team, src.map, cell.batch).gather(src.values, src.plain, values);
    const Access target(cell.team, dst.map, cell.batch);
    if constexpr (scatters_in_vector_order) {
      const auto result = apply(cell, values[0]);
      SUMAC_UNROLL
      for (int step = 0; step < P; ++step) {
        const int node = load_constant(scatter_order_.data() + step * P * P + cell.team.thread());
        target.add({result[node]}, cell.n_lanes, dst.values, node);
      }
    } else {
      SUMAC_UNROLL_ON_GPU
      for (int c = 0; c < Element::n_components; ++c)
        cell.team.collect(apply(cell, values[c]), values[c]);
      target.scatter_add(values, cell.n_lanes, dst.values);
    }
  }

 private:
  using OwnLines = typename Batch::Team::OwnLines;

  /// On a GPU this kernel is bound by its atomic additions. A warp's additions to neighbouring
  /// entries are coalesced, and the nodes of a plane are seldom neighbours.
  static constexpr bool scatters_in_vector_order =
      on_gpu && dim == 3 && P > 2 && Element::n_components == 1 && !Element::is_discontinuous;

  template <class Tabulate>
  static std::vector<double> gram_matrix(const Rule& rule, Tabulate tabulate) {
    const auto table = tabulate(gauss_lobatto_rule(P).points, rule.points);
    std::vector<double> matrix(P * P);
    for (std::size_t q = 0; q < rule.points.size(); ++q)
      for (int i = 0; i < P; ++i)
        for (int j = 0; j < P; ++j)
          matrix[i * P + j] += rule.weights[q] * table[q * P + i] * table[q * P + j];
    return matrix;
  }

  /// Applies the cell's operator, and returns the tile of `values`, with the result. `all` holds
  /// the input times the operator of the axes swept so far, and `masses` the input times their M
  /// alone.
  SUMAC_FUNCTION auto apply(const Batch& cell, OwnLines& values) const {
    const auto& team = cell.team;
    const Value volume = PackReader<Number, 1, 1>(cell.data.JxW, cell.batch)[0];
    const PackReader<Number, 1, dim * dim> inverse(cell.data.inv_jacobian, cell.batch);
    const auto stiffness_along = [&](Axis axis) {
      const Value inverse_length = inverse[direction<dim>(axis) * (dim + 1)];
      return stiffness_ * volume * inverse_length * inverse_length;
    };
    OwnLines spare;
    const auto all = team.tile(0, values);
    const auto masses = team.tile(1, spare);

    const Value m = mass_ * volume;
    const Value k_c = stiffness_along(axis_c);
    team.template for_each_line<P, P>([&](int u, int v) {
      const auto line = values.template load<P>(u, v);
      const auto mass_line = M_ * line;
      auto sum = has_stiffness ? k_c * (K_ * line) : m * mass_line;
      if constexpr (has_stiffness && has_mass) sum += m * mass_line;
      all.template store<axis_c>(u, v, sum);
      if constexpr (has_stiffness) masses.template store<axis_c>(u, v, mass_line);
    });
    team.barrier();
    if constexpr (dim == 3) sweep<axis_b>(team, stiffness_along(axis_b), all, masses);
    sweep<axis_a>(team, stiffness_along(axis_a), all, masses);
    return all;
  }

  template <Axis axis, class Team, class Tile>
  SUMAC_FUNCTION void sweep(const Team& team, [[maybe_unused]] Value k, const Tile& all,
                            [[maybe_unused]] const Tile& masses) const {
    team.template for_each_line<P, P>([&](int u, int v) {
      auto sum = M_ * all.template load<axis, P>(u, v);
      if constexpr (has_stiffness) {
        const auto line = masses.template load<axis, P>(u, v);
        sum += k * (K_ * line);
        if constexpr (axis != axis_a) masses.template store<axis>(u, v, M_ * line);
      }
      all.template store<axis>(u, v, sum);
    });
    team.barrier();
  }

  LineMatrix<Value, P, P> M_;
  LineMatrix<Value, P, P> K_;
  Number stiffness_ = 0;
  Number mass_ = 0;
  DeviceArray<std::uint16_t> scatter_order_;
};

}  // namespace sumac::detail
