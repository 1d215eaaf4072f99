#pragma once

// Finds the structure of the tangents in a buffer.

#include <limits>

#include "sumac/physics/detail/tangent.h"

namespace sumac::detail {

/// The runs of numbers in a buffer that may be worth storing. After the four blocks come the
/// weights a, b and c that fit the diffusion block best for small and for finite strain, and G.
enum TangentRun {
  reaction_run,
  advection_run,
  transport_run,
  diffusion_run,
  small_a_run,
  small_b_run,
  small_c_run,
  finite_a_run,
  finite_b_run,
  finite_c_run,
  G_run,
  n_runs
};

/// Where each run starts, and where the last one ends.
struct Runs {
  int starts[n_runs + 1];

  explicit Runs(const BufferEntries& entries)
      : starts{entries.reaction, entries.advection, entries.transport, entries.diffusion} {
    const bool is_displacement = entries.n_gradients == entries.dim * entries.dim;
    starts[small_a_run] = entries.end;
    for (int run = small_a_run; run < n_runs; ++run) {
      const int length = run == G_run ? entries.n_gradients : 1;
      starts[run + 1] = starts[run] + (is_displacement ? length : 0);
    }
  }
};

/// A property of the tangent that was found at some point. Findings are combined by bitwise or.
enum Finding : unsigned {
  reaction_is_not_scalar = 1,
  diffusion_is_not_scalar = 2,
  diffusion_is_not_small_strain = 4,
  diffusion_is_not_finite_strain = 8,
  diffusion_is_not_symmetric = 16
};
constexpr SUMAC_FUNCTION unsigned is_nonzero(int block_run) { return 32U << block_run; }
constexpr SUMAC_FUNCTION unsigned varies_in_cell(int run) { return 512U << run; }

/// One point of a buffer.
template <class Number>
struct BufferPoint {
  using Value = Simd<Number>;

  const PointBuffer<Number>& buffer;
  std::size_t batch;
  int point;

  SUMAC_FUNCTION BufferPoint(const PointBuffer<Number>& buffer, std::size_t i)
      : buffer(buffer), batch(i / buffer.n_points), point(i % buffer.n_points) {}

  SUMAC_FUNCTION Value& operator[](int entry) const { return buffer(batch, point, entry); }
};

/// Tells whether any pair of numbers differs by more than rounding. A NaN or an infinity differs
/// from everything, so that it is stored, and reaches the result.
template <class Number>
class Comparison {
  using Value = Simd<Number>;
  static constexpr Number rounding = 64 * std::numeric_limits<Number>::epsilon();

 public:
  SUMAC_FUNCTION void add(Value a, Value b, Value scale = 0) {
    const Value excess = select(a < b, b - a, a - b) - rounding * scale;
    n_differences_ += select(excess <= 0, 0, 1);
  }

  SUMAC_FUNCTION unsigned if_different(unsigned finding) const {
    for (int lane = 0; lane < Value::width; ++lane)
      if (n_differences_[lane] != 0) return finding;
    return 0;
  }

 private:
  Value n_differences_ = 0;
};

/// Finds the structure of the tangent at each point, and writes the fitted weights for strain to
/// the buffer. Like `InspectCells`, it skips some checks whose finding is already made.
template <class Number>
struct InspectPoints {
  using Value = Simd<Number>;

  PointBuffer<Number> buffer;
  BufferEntries entries;
  Runs runs;

  SUMAC_FUNCTION void operator()(std::size_t i, unsigned& findings) const {
    const BufferPoint<Number> at(buffer, i);
    for (int run = reaction_run; run <= diffusion_run; ++run) {
      if ((findings & is_nonzero(run)) != 0) continue;
      Comparison<Number> with_zero;
      for (int k = runs.starts[run]; k < runs.starts[run + 1]; ++k) with_zero.add(at[k], 0);
      findings |= with_zero.if_different(is_nonzero(run));
    }
    if (entries.n_values > 1)
      findings |=
          with_scalar(at, entries.reaction, entries.n_values).if_different(reaction_is_not_scalar);
    findings |= with_scalar(at, entries.diffusion, entries.n_gradients)
                    .if_different(diffusion_is_not_scalar);
    if ((findings & (diffusion_is_not_scalar | diffusion_is_not_symmetric)) ==
        diffusion_is_not_scalar)
      findings |= with_transpose(at).if_different(diffusion_is_not_symmetric);
    if (entries.n_gradients != entries.dim * entries.dim)
      findings |= diffusion_is_not_small_strain | diffusion_is_not_finite_strain;
    else
      findings |= entries.dim == 2 ? fit_strains<2>(at) : fit_strains<3>(at);
  }

  static SUMAC_FUNCTION Comparison<Number> with_scalar(const BufferPoint<Number>& at, int first,
                                                       int n) {
    Comparison<Number> comparison;
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        comparison.add(at[first + i * n + j], i == j ? at[first] : 0, abs(at[first]));
    return comparison;
  }

  /// Compares the diffusion block with its transpose. Each entry has a scale of its own, as
  /// components may have very different units.
  SUMAC_FUNCTION Comparison<Number> with_transpose(const BufferPoint<Number>& at) const {
    const int n = entries.n_gradients;
    const Value* first = n > 0 ? &at[entries.diffusion] : nullptr;
    const std::size_t stride = pack_offset(buffer.n_points, buffer.n_entries, 0, 0, 1);
    Comparison<Number> comparison;
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < i; ++j) {
        const Value entry = first[(i * n + j) * stride];
        const Value diagonal =
            min(abs(first[i * (n + 1) * stride]), abs(first[j * (n + 1) * stride]));
        comparison.add(entry, first[(j * n + i) * stride], abs(entry) + diagonal);
      }
    return comparison;
  }

  template <int dim>
  SUMAC_FUNCTION unsigned fit_strains(const BufferPoint<Number>& at) const {
    const auto identity = diagonal_matrix<dim>(Value(1));
    Matrix<Value, dim> F = identity;
    for (int k = 0; k < dim * dim; ++k) F[k / dim][k % dim] += at[entries.gradient + k];
    const Matrix<Value, dim> G = cofactor(F) / determinant(F);
    for (int k = 0; k < dim * dim; ++k) at[runs.starts[G_run] + k] = G[k / dim][k % dim];
    return fit(at, identity, identity, runs.starts[small_a_run])
               .if_different(diffusion_is_not_small_strain) |
           fit(at, F, G, runs.starts[finite_a_run]).if_different(diffusion_is_not_finite_strain);
  }

  /// Finds a, b and c with A_iKjL = a d_ij d_KL + b G_iK G_jL + c G_iL G_jK, if there are any.
  /// Contracting K and L with the rows k and l of F = G^-T leaves
  /// a d_ij F_k . F_l + b d_ik d_jl + c d_il d_jk, which shows each weight on its own.
  template <int dim>
  SUMAC_FUNCTION Comparison<Number> fit(const BufferPoint<Number>& at, const Matrix<Value, dim>& F,
                                        const Matrix<Value, dim>& G, int first_weight) const {
    const Value a = dot(F[1], slice<dim>(at, 0, 0) * F[1]) / dot(F[1], F[1]);
    const Value b = dot(F[0], slice<dim>(at, 0, 1) * F[1]);
    const Value c = dot(F[1], slice<dim>(at, 0, 1) * F[0]);
    at[first_weight] = a;
    at[first_weight + 1] = b;
    at[first_weight + 2] = c;

    const Value scale = abs(a) + (abs(b) + abs(c)) * dot(G, G) / dim;
    Comparison<Number> comparison;
    SUMAC_NO_UNROLL
    for (int ij = 0; ij < dim * dim; ++ij) {
      const int i = ij / dim;
      const int j = ij % dim;
      const auto A = slice<dim>(at, i, j);
      for (int K = 0; K < dim; ++K)
        for (int L = 0; L < dim; ++L)
          comparison.add(A[K][L],
                         (i == j && K == L ? a : 0) + b * G[i][K] * G[j][L] + c * G[i][L] * G[j][K],
                         scale);
    }
    return comparison;
  }

  /// How component i of the flux depends on the gradient of component j.
  template <int dim>
  SUMAC_FUNCTION Matrix<Value, dim> slice(const BufferPoint<Number>& at, int i, int j) const {
    Matrix<Value, dim> A;
    for (int K = 0; K < dim; ++K)
      for (int L = 0; L < dim; ++L)
        A[K][L] = at[entries.diffusion + ((i * dim + K) * dim + j) * dim + L];
    return A;
  }
};

/// Compares each point with the first of its cell.
template <class Number>
struct InspectCells {
  PointBuffer<Number> buffer;
  Runs runs;

  SUMAC_FUNCTION void operator()(std::size_t i, unsigned& findings) const {
    const BufferPoint<Number> at(buffer, i);
    if (at.point == 0) return;
    for (int run = 0; run < n_runs; ++run) {
      if (runs.starts[run] == runs.starts[run + 1] || (findings & varies_in_cell(run)) != 0)
        continue;
      Comparison<Number> comparison;
      for (int k = runs.starts[run]; k < runs.starts[run + 1]; ++k) {
        // The three fitted weights carry each other's rounding errors.
        Simd<Number> scale = 0;
        if (run >= finite_a_run && run <= finite_c_run)
          for (int w = finite_a_run; w <= finite_c_run; ++w) scale += abs(at[runs.starts[w]]);
        comparison.add(at[k], buffer(at.batch, 0, k), scale);
      }
      findings |= comparison.if_different(varies_in_cell(run));
    }
  }
};

template <class Inspection>
unsigned inspect(const Inspection& inspection) {
  unsigned findings = 0;
  Kokkos::parallel_reduce("inspect_tangent", inspection.buffer.all_points(), inspection,
                          Kokkos::BOr<unsigned, Kokkos::HostSpace>(findings));
  return findings;
}

}  // namespace sumac::detail
