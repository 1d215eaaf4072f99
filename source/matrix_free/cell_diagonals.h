#pragma once

#include "reference_tangent.h"
#include "sumac/matrix_free/detail/term.h"

// The diagonals of a color's cell matrices, from the tangent at the points.

namespace sumac::detail {

/// Adds the diagonals of cells to that of the operator, but for the cells with stand-ins.
template <class Number>
struct DiagonalTarget {
  const LocalIndex* local_to_global;
  const std::uint8_t* constraint_mask;
  std::size_t n_cells;
  int n_nodes;
  int n_components;
  /// Whether the diagonal of the first component serves all.
  bool are_components_alike;
  Number* diagonal;
  /// Whether `local_to_global` has only the first node of each cell.
  bool is_contiguous = false;

  SUMAC_FUNCTION int n_distinct_components() const {
    return are_components_alike ? 1 : n_components;
  }

  /// `values` has an entry for each node. Several threads may share the work.
  SUMAC_FUNCTION void add(std::size_t batch, int component, const Simd<Number>* values,
                          int thread = 0, int n_threads = 1) const {
    constexpr int width = Simd<Number>::width;
    const int end = are_components_alike ? n_components : component + 1;
    for (int lane = 0; lane < width; ++lane) {
      const std::size_t cell = batch * width + lane;
      if (cell >= n_cells || (constraint_mask[cell] & has_stand_ins) != 0) continue;
      const LocalIndex* nodes =
          local_to_global + batch * (is_contiguous ? 1 : n_nodes) * width + lane;
      const Number* of_lane = reinterpret_cast<const Number*>(values) + lane;
      for (int c = component; c < end; ++c)
        for (int i = thread; i < n_nodes; i += n_threads) {
          const std::size_t node =
              is_contiguous ? *nodes + i : PackedNode{nodes[i * width]}.index();
          Number* entry = diagonal + node * n_components + c;
          if constexpr (on_gpu)
            atomic_add(entry, of_lane[i * width]);
          else
            *entry += of_lane[i * width];
        }
    }
  }
};

/// Adds the diagonals of quadrilaterals or hexahedra, by sum factorization.
template <int dim, class Number>
void add_factorized_diagonal(const Domain<Number>& domain,
                             const ReferenceTangent<dim, Number>& tangent,
                             const DiagonalTarget<Number>& target);

template <int dim, class Number>
void add_simplex_diagonal(const Domain<Number>& domain,
                          const ReferenceTangent<dim, Number>& tangent,
                          const DiagonalTarget<Number>& target);

}  // namespace sumac::detail
