#pragma once

// With as many Gauss points as nodes, a cell's mass matrix is S^T W S, where S interpolates from
// the nodes to the points and is square, and W holds JxW. Its inverse is S^-1 W^-1 S^-T. On an
// affine cell that is the tensor product of the inverse 1D mass matrices, over the cell's volume.

#include "sumac/matrix_free/cell.h"
#include "sumac/matrix_free/detail/kernel_term.h"
#include "sumac/matrix_free/detail/sum_factorization.h"

namespace sumac::detail {

/// S^-T and the inverse mass matrix on [0, 1], by rows.
std::vector<double> inverse_interpolation_transposed(int n_nodes);
std::vector<double> inverse_line_mass(int n_nodes);

/// One pass through two vectors: dst = factor M^-1 src, or dst += factor M^-1 src.
template <class Number>
struct InverseMassPass {
  const Number* src = nullptr;
  Number* dst = nullptr;
  Number factor = 1;
  bool adds = false;
  /// An array that receives `src_factor * src`, or null. It may be `src` itself.
  Number* scaled_src = nullptr;
  Number src_factor = 1;
};

/// A square matrix in the place of an element's basis, so that `evaluate` applies it along each
/// axis.
template <class Number, int n>
struct SquareSweep {
  static constexpr int n_nodes = n;
  static constexpr int n_points = n;
  static constexpr bool is_collocated = false;

  LineMatrix<Simd<Number>, n, n> values;
};

/// Moves all entries of a batch between a vector and scratch. Those of a cell are consecutive in
/// the vector, and so are those that neighbouring GPU threads take.
template <class Team, int n_entries>
class CellEntries {
  using Value = typename Team::Value;

 public:
  SUMAC_FUNCTION CellEntries(const Team& team, const LocalIndex* mesh_cells, Value* scratch)
      : thread_(team.thread()), scratch_(scratch) {
    for (int lane = 0; lane < Value::width; ++lane)
      first_[lane] = std::size_t{mesh_cells[lane]} * n_entries;
  }

  /// A CPU meanwhile prefetches the cells that follow in the vector, which are mostly the next
  /// batch's.
  template <bool adds, class Number>
  SUMAC_FUNCTION void load(const Number* vector) const {
    const auto ahead = address_of(vector + first_[Value::width - 1] + n_entries);
    for_each([&](std::size_t i) {
      prefetch_line(ahead + i * sizeof(Value));
      const Value value = Value::generate([&](int lane) { return vector[first_[lane] + i]; });
      scratch_[i] = adds ? scratch_[i] + value : value;
    });
  }

  /// Spare lanes repeat the last cell, and so write its numbers once more.
  template <class Number>
  SUMAC_FUNCTION void store(Number* vector, Number factor) const {
    for_each([&](std::size_t i) {
      const Value value = factor * scratch_[i];
      SUMAC_UNROLL
      for (int lane = 0; lane < Value::width; ++lane) vector[first_[lane] + i] = value[lane];
    });
  }

 private:
  template <class Visit>
  SUMAC_FUNCTION void for_each(const Visit& visit) const {
    SUMAC_UNROLL_ON_GPU
    for (std::size_t i = 0; i < n_entries; i += Team::n_threads) visit(i + thread_);
  }

  unsigned thread_;
  Value* scratch_;
  std::size_t first_[Value::width];
};

/// Runs on the cells of a scalar element with `degree + 1` Gauss points, one component at a time.
template <class Scalar, int n_components>
struct InverseMassKernel {
  using Number = typename Scalar::Number;
  using Value = Simd<Number>;
  using Team = typename Cell<Scalar>::Team;
  static constexpr int dim = Scalar::dim;
  static constexpr int n = Scalar::n_nodes_1d;
  static constexpr int scratch_per_point = n_components;
  /// The flops of the scaling, and of the sum with `dst`.
  static constexpr int flops_per_point = 2 * n_components;

  /// The inverse 1D mass matrix for affine cells, and S^-T for the others.
  SquareSweep<Number, n> sweep;
  InverseMassPass<Number> pass;

  SUMAC_FUNCTION void operator()(const Cell<Scalar>& cell) const {
    const CellEntries<Team, n_components * Scalar::n_nodes> entries(
        cell.team, cell.data.mesh_cell.data() + cell.batch * Value::width, cell.own_scratch.begin);
    const bool writes = cell.n_lanes > 0;
    entries.template load<false>(pass.src);
    if (writes && pass.scaled_src != nullptr) entries.store(pass.scaled_src, pass.src_factor);
    cell.team.barrier();
    if (cell.data.cell_class <= CellClass::affine)
      invert_affine(cell);
    else
      invert_at_points(cell);
    cell.team.barrier();
    if (pass.adds) entries.template load<true>(pass.dst);
    if (writes) entries.store(pass.dst, Number{1});
  }

  SUMAC_FUNCTION void invert_affine(const Cell<Scalar>& cell) const {
    const Value scale = pass.factor / PackReader<Number, 1, 1>(cell.data.JxW, cell.batch)[0];
    cell.team.flops += n_components * sweep_flops<dim, SquareSweep<Number, n>>(false);
    for_each_component(cell, [&](typename Team::OwnLines& lines) {
      evaluate<false>(cell.team, sweep, lines, nullptr);
      for (Value& entry : lines.entries) entry *= scale;
    });
  }

  SUMAC_FUNCTION void invert_at_points(const Cell<Scalar>& cell) const {
    typename Team::OwnLines scales;
    const auto set_scale = [&](const auto& q) {
      scales.entries[q.own] = pass.factor / q.mapping.JxW();
    };
    if (cell.data.cell_class == CellClass::multilinear)
      cell.for_each_point_of(Geometry<Scalar, CellClass::multilinear>(cell.data, cell.batch),
                             set_scale);
    else
      cell.for_each_point_of(Geometry<Scalar, CellClass::curved>(cell.data, cell.batch), set_scale);
    cell.team.flops += 2 * n_components * sweep_flops<dim, SquareSweep<Number, n>>(false);
    for_each_component(cell, [&](typename Team::OwnLines& lines) {
      evaluate<false>(cell.team, sweep, lines, nullptr);
      for (int i = 0; i < Team::OwnLines::size; ++i) lines.entries[i] *= scales.entries[i];
      integrate<true, false>(cell.team, sweep, lines, nullptr);
    });
  }

  /// Lets `change` work on each component of the scratch, as the threads' own lines.
  template <class Change>
  static SUMAC_FUNCTION void for_each_component(const Cell<Scalar>& cell, const Change& change) {
    SUMAC_NO_UNROLL
    for (int component = 0; component < n_components; ++component) {
      typename Team::OwnLines lines;
      const auto for_each_node = [&](const auto& visit) {
        cell.team.template for_each_line<n, n>([&](int a, int b) {
          SUMAC_UNROLL
          for (int c = 0; c < n; ++c)
            visit(
                lines.entries[Team::OwnLines::index(a, b, c)],
                cell.own_scratch.begin[lexicographic<dim, n>(a, b, c) * n_components + component]);
        });
      };
      for_each_node([](Value& own, const Value& shared) { own = shared; });
      change(lines);
      for_each_node([](const Value& own, Value& shared) { shared = own; });
    }
  }
};

/// `color` has JxW at `degree + 1` Gauss points if its cells are curved.
template <class Scalar, int n_components, class Number = typename Scalar::Number>
void launch_inverse_mass(const Color<Number>& color, const InverseMassPass<Number>& pass) {
  using Kernel = InverseMassKernel<Scalar, n_components>;
  using Line = LineMatrix<Simd<Number>, Kernel::n, Kernel::n>;
  static const Line for_affine(inverse_line_mass(Kernel::n));
  static const Line for_others(inverse_interpolation_transposed(Kernel::n));
  const Kernel kernel{{color.cell_class <= CellClass::affine ? for_affine : for_others}, pass};
  launch<Cell<Scalar>, /*n_tiles=*/1>("inverse mass", color, {0, color.n_batches},
                                      KernelCall<Kernel, std::index_sequence<>>{kernel});
}

}  // namespace sumac::detail
