#pragma once

#include "sumac/matrix_free/cell.h"
#include "sumac/matrix_free/detail/vector_handle.h"
#include "sumac/operators/detail/bernstein_basis.h"

namespace sumac::detail {

/// A stock operator with constant coefficients on straight simplices, without quadrature.
///
/// In the Bernstein basis, the gradient's coefficients are differences of the field's. The law is
/// the same all over the cell, so it acts on those coefficients, and the integral is one product
/// with the Gram matrix of the next lower degree. At degree 3 that takes less than a quarter
/// of the multiplications that the points would. A GPU thread does a whole cell.
///
/// `Law::at(cell)` gives, for `Law::n_coupled` components at a time:
///
///   strain(g)   the part of the reference gradient g that the flux depends on, as a vector
///   flux(e)     the reference flux for that strain, times the cell's volume
///   mass()      the mass coefficient, times the cell's volume
template <class Element, class Law, bool has_stiffness, bool has_mass>
struct BernsteinKernel {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  static constexpr int dim = Element::dim;
  static constexpr int degree = Element::degree;
  static constexpr int n_nodes = Element::n_nodes;
  static constexpr int n_lower = n_simplex_nodes(dim, degree - 1);
  static constexpr int n_off_diagonal = BernsteinBasis<dim, degree>::compute().n_off_diagonal;
  static constexpr int n_coupled = Law::n_coupled;

  using Team = SimplexTeam<Value, dim, n_nodes, Element::n_components, /*spreads_points=*/false>;
  using Batch = BatchBase<Element, dim, Team>;
  using OwnLines = typename Team::OwnLines;
  static constexpr int n_tiles = 0;

  /// The flops of the changes of basis and of the Gram matrices, for each node.
  static constexpr double flops_per_point =
      2.0 * Element::n_components / n_nodes *
      (2 * n_off_diagonal + (has_mass ? n_nodes * n_nodes : 0) +
       (has_stiffness ? n_lower * (n_lower * Law::n_strains / n_coupled + dim * dim) : 0));

  Law law;

  SUMAC_FUNCTION void operator()(const Batch& cell, const Source<Number>& src,
                                 const Target<Number>& dst) const {
    using Access = NodeAccess<Team, Element>;
    OwnLines values[Element::n_components];
    Access(cell.team, src.map, cell.batch).gather(src.values, src.plain, values);
    const auto in_cell = law.at(cell);
    SUMAC_UNROLL_ON_GPU
    for (int c = 0; c < Element::n_components; c += n_coupled) apply(in_cell, values + c);
    Access(cell.team, dst.map, cell.batch).scatter_add(values, cell.n_lanes, dst.values);
  }

 private:
  template <class CellLaw>
  static SUMAC_FUNCTION void apply(const CellLaw& law, OwnLines* field) {
    OwnLines coefficients[n_coupled];
    SUMAC_UNROLL_ON_GPU
    for (int c = 0; c < n_coupled; ++c) change_basis<false>(field[c], coefficients[c]);

    OwnLines tested[n_coupled];
    SUMAC_UNROLL_ON_GPU
    for (int c = 0; c < n_coupled; ++c) {
      Value* const result = tested[c].entries;
      if constexpr (has_mass) {
        multiply_by_gram<1>(bernstein_basis<dim, degree>(), coefficients[c].entries,
                            [&](int i, Value sum) { result[i] = law.mass() * sum; });
      } else {
        SUMAC_UNROLL_FULLY
        for (int i = 0; i < n_nodes; ++i) result[i] = 0;
      }
    }
    if constexpr (has_stiffness) add_stiffness(law, coefficients, tested);

    SUMAC_UNROLL_ON_GPU
    for (int c = 0; c < n_coupled; ++c) change_basis<true>(tested[c], field[c]);
  }

  /// Maps nodal values to Bernstein coefficients, or applies the transpose of that map.
  template <bool transposed>
  static SUMAC_FUNCTION void change_basis(const OwnLines& from, OwnLines& to) {
    const auto& basis = bernstein_basis<dim, degree>();
    Value sums[n_nodes];
    SUMAC_UNROLL_FULLY
    for (int i = 0; i < n_nodes; ++i) sums[i] = basis.diagonal[i] * from.entries[i];
    SUMAC_UNROLL_FULLY
    for (int k = 0; k < n_off_diagonal; ++k) {
      const auto& [row, column, value] = basis.off_diagonal[k];
      sums[transposed ? column : row] += value * from.entries[transposed ? row : column];
    }
    SUMAC_UNROLL_FULLY
    for (int i = 0; i < n_nodes; ++i) to.entries[i] = sums[i];
  }

  /// Calls `visit(i, sum)` with the sums over j of `basis.gram[i][j] * entries[j]`, where each
  /// entry has `width` numbers. A CPU sums as many rows at once as its 16 registers hold.
  template <int width, class Basis, class Entry, class Visit>
  static SUMAC_FUNCTION void multiply_by_gram(const Basis& basis, const Entry* entries,
                                              const Visit& visit) {
    constexpr int block = on_gpu ? 1 : largest_divisor(Basis::size, 12 / width);
    SUMAC_UNROLL_ON_GPU
    for (int first = 0; first < Basis::size; first += block) {
      Entry sums[block] = {};
      SUMAC_UNROLL_ON_GPU
      for (int j = 0; j < Basis::size; ++j) {
        SUMAC_UNROLL
        for (int i = 0; i < block; ++i) sums[i] += Value(basis.gram[j][first + i]) * entries[j];
      }
      SUMAC_UNROLL
      for (int i = 0; i < block; ++i) visit(first + i, sums[i]);
    }
  }

  static constexpr SUMAC_FUNCTION int largest_divisor(int n, int at_most) {
    return n % at_most == 0 ? at_most : largest_divisor(n, at_most - 1);
  }

  /// The derivative along d has the coefficients degree (b[a + e_(1 + d)] - b[a + e_0]).
  template <class CellLaw>
  static SUMAC_FUNCTION void add_stiffness(const CellLaw& law, const OwnLines* coefficients,
                                           OwnLines* tested) {
    const auto& lower = bernstein_basis<dim, degree - 1>();
    Tensor<Value, Law::n_strains> strains[n_lower];
    SUMAC_UNROLL_FULLY
    for (int i = 0; i < n_lower; ++i) {
      Matrix<Value, n_coupled, dim> gradient;
      for (int c = 0; c < n_coupled; ++c)
        for (int d = 0; d < dim; ++d)
          gradient[c][d] = coefficients[c].entries[lower.raised[i][1 + d]] -
                           coefficients[c].entries[lower.raised[i][0]];
      strains[i] = law.strain(gradient);
    }
    multiply_by_gram<Law::n_strains>(lower, strains, [&](int i, const auto& strain) {
      const auto flux = law.flux(Value(degree * degree) * strain);
      for (int c = 0; c < n_coupled; ++c) {
        Value sum = flux[c][0];
        for (int d = 1; d < dim; ++d) sum += flux[c][d];
        tested[c].entries[lower.raised[i][0]] -= sum;
        for (int d = 0; d < dim; ++d) tested[c].entries[lower.raised[i][1 + d]] += flux[c][d];
      }
    });
  }
};

}  // namespace sumac::detail
