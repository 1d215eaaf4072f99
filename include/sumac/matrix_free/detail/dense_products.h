#pragma once

#include "sumac/base/tensor.h"
#include "sumac/matrix_free/detail/simplex_basis.h"

// On a simplex, a field goes from the nodes to the points by one dense product. Each entry of the
// table that is loaded serves all components.

namespace sumac::detail {

/// The products for `n_nodes` nodes, with the rows of the values, the gradients, or both.
template <class Team, int n_nodes, int n_components, bool with_values, bool with_gradients>
class DenseProducts {
  using Value = typename Team::Value;
  using OwnLines = typename Team::OwnLines;
  static constexpr int dim = Team::dim;
  static constexpr int n_points = Team::n_points;
  static constexpr int first_kind = with_values ? 0 : 1;
  static constexpr int n_kinds = (with_values ? 1 : 0) + (with_gradients ? dim : 0);

 public:
  /// The flops of `evaluate`, and likewise of `integrate`.
  static constexpr unsigned flops = 2 * n_components * n_kinds * n_points * n_nodes;

  /// Replaces the nodal `values` by those at the points, and computes the reference `gradients`.
  template <class Basis, class Gradient>
  static SUMAC_FUNCTION void evaluate(const Team& team, const Basis& basis, OwnLines* values,
                                      Gradient* gradients) {
    Value copy[on_gpu ? 1 : n_nodes * n_components];
    Value* const nodal = on_gpu ? team.tile() : copy;
    team.barrier();
    team.template for_each<n_nodes>([&](int node, int own) {
      for (int c = 0; c < n_components; ++c)
        nodal[node * n_components + c] = values[c].entries[own];
    });
    team.barrier();

    constexpr int block = block_size(n_kinds * n_components);
    team.template for_each_block<n_points, block>([&](int first, int own, auto size) {
      constexpr int n_rows = decltype(size)::value * n_kinds;
      const auto sums = multiply<n_rows, n_nodes, 1>(
          [&](int row, int node, int /*kind*/) {
            return basis[layout().to_points(first + row / n_kinds, node,
                                            first_kind + row % n_kinds)];
          },
          [&](int node, int /*kind*/, int c) { return nodal[node * n_components + c]; });
      SUMAC_UNROLL
      for (int row = 0; row < n_rows; ++row) {
        SUMAC_UNROLL
        for (int c = 0; c < n_components; ++c)
          of_kind(row % n_kinds, values[c], gradients[c]).entries[own + row / n_kinds] =
              sums[row][c];
      }
    });
  }

  /// The transpose of `evaluate`. The nodal result replaces `values`.
  template <class Basis, class Gradient>
  static SUMAC_FUNCTION void integrate(const Team& team, const Basis& basis, OwnLines* values,
                                       Gradient* gradients) {
    Value copy[on_gpu ? 1 : n_points * n_kinds * n_components];
    Value* const submitted = on_gpu ? team.tile() : copy;
    const auto place = [](int q, int kind, int c) {
      return (kind * n_components + c) * n_points + q;
    };
    team.barrier();
    team.template for_each<n_points>([&](int q, int own) {
      SUMAC_UNROLL
      for (int kind = 0; kind < n_kinds; ++kind) {
        SUMAC_UNROLL
        for (int c = 0; c < n_components; ++c)
          submitted[place(q, kind, c)] = of_kind(kind, values[c], gradients[c]).entries[own];
      }
    });
    team.barrier();

    constexpr int block = block_size(n_components);
    team.template for_each_block<n_nodes, block>([&](int first, int own, auto size) {
      constexpr int n_rows = decltype(size)::value;
      const auto sums = multiply<n_rows, n_points, n_kinds>(
          [&](int row, int q, int kind) {
            return basis[layout().to_nodes(q, first + row, first_kind + kind)];
          },
          [&](int q, int kind, int c) { return submitted[place(q, kind, c)]; });
      SUMAC_UNROLL
      for (int row = 0; row < n_rows; ++row) {
        SUMAC_UNROLL
        for (int c = 0; c < n_components; ++c) values[c].entries[own + row] = sums[row][c];
      }
    });
  }

 private:
  static constexpr SUMAC_FUNCTION SimplexTableLayout layout() { return {dim, n_nodes, n_points}; }

  /// Twelve sums fill the pipelines of a CPU, and leave a few of its 16 registers for the factors.
  static constexpr SUMAC_FUNCTION int block_size(int sums_each) {
    return sums_each < 12 ? 12 / sums_each : 1;
  }

  static SUMAC_FUNCTION OwnLines& of_kind(int kind, OwnLines& values, OwnLines* gradient) {
    return first_kind + kind == 0 ? values : gradient[first_kind + kind - 1];
  }

  /// The sums over j and k of `table(row, j, k) * field(j, k, c)`.
  template <int n_rows, int n_j, int n_k, class Table, class Field>
  static SUMAC_FUNCTION auto multiply(const Table& table, const Field& field) {
    Matrix<Value, n_rows, n_components> sums{};
    SUMAC_UNROLL_ON_GPU
    for (int j = 0; j < n_j; ++j) {
      SUMAC_UNROLL
      for (int k = 0; k < n_k; ++k) {
        SUMAC_UNROLL
        for (int row = 0; row < n_rows; ++row) {
          const Value entry = table(row, j, k);
          SUMAC_UNROLL
          for (int c = 0; c < n_components; ++c) sums[row][c] += entry * field(j, k, c);
        }
      }
    }
    return sums;
  }
};

}  // namespace sumac::detail
