// A shape function is a product of 1D polynomials N, with derivatives D. So each summand of a
// `SelfCoupling` is a coefficient at the point, times one factor for each direction: N N, N D or
// D D, by how many of the summand's derivatives act along it. The sum over the points then takes
// one sweep for each direction. After each, the summands that agree in the other directions merge.

#include <algorithm>

#include "cell_diagonals.h"

namespace sumac::detail {
namespace {

/// The place of a summand among all ten: six of diffusion, three of drift, and the reaction.
constexpr SUMAC_FUNCTION int diffusion_summand(int d, int e) { return e * (e + 1) / 2 + d; }
constexpr SUMAC_FUNCTION int drift_summand(int d) { return 6 + d; }
constexpr int reaction_summand = 9;

/// Which arrays each sweep reads and writes. Negative numbers stand for none.
struct SweepPlan {
  /// The array of each summand before the first sweep.
  std::int8_t array_of[10];
  /// The arrays before each sweep, and after the last.
  int n_arrays[4];
  /// For each sweep and each array that it writes, the arrays that meet N N, N D and D D.
  std::int8_t inputs[3][6][3];
};

/// `is_diagonal` says that the diffusion has no mixed derivatives.
SweepPlan plan_sweeps(int n_axes, bool has_diffusion, bool is_diagonal, bool has_drift,
                      bool has_reaction) {
  SweepPlan plan{};
  std::fill_n(plan.array_of, 10, -1);
  // Digit d of an array's code, in base 3, counts its derivatives along direction d.
  std::vector<int> codes;
  const auto add = [&](int summand, int code) {
    plan.array_of[summand] = static_cast<std::int8_t>(codes.size());
    codes.push_back(code);
  };
  for (int e = 0; e < n_axes; ++e) {
    for (int d = is_diagonal ? e : 0; has_diffusion && d <= e; ++d)
      add(diffusion_summand(d, e), power(3, d) + power(3, e));
    if (has_drift) add(drift_summand(e), power(3, e));
  }
  if (has_reaction) add(reaction_summand, 0);

  plan.n_arrays[0] = static_cast<int>(codes.size());
  for (int sweep = 0; sweep < n_axes; ++sweep) {
    const int unit = power(3, n_axes - 1 - sweep);
    std::vector<int> merged;
    for (std::size_t input = 0; input < codes.size(); ++input) {
      const std::size_t output =
          std::find(merged.begin(), merged.end(), codes[input] % unit) - merged.begin();
      if (output == merged.size()) {
        merged.push_back(codes[input] % unit);
        std::fill_n(plan.inputs[sweep][output], 3, -1);
      }
      plan.inputs[sweep][output][codes[input] / unit] = static_cast<std::int8_t>(input);
    }
    codes = merged;
    plan.n_arrays[sweep + 1] = static_cast<int>(codes.size());
  }
  return plan;
}

/// A team takes a chunk of batches. It is one thread on a CPU, and its threads share the lines of
/// one cell on a GPU.
template <int dim, class Number>
struct FactorizedDiagonal {
  using Value = Simd<Number>;

  ReferenceTangent<dim, Number> tangent;
  SweepPlan plan;
  int n_axes;
  int P;
  int Q;
  /// N N, N D and D D as [3][node][point], and then the points and their weights.
  const Number* tables;
  DiagonalTarget<Number> target;
  /// The sweeps go back and forth between two buffers of these many values.
  int buffer_sizes[2] = {};
  int scratch_level = 1;

  SUMAC_FUNCTION std::size_t scratch_bytes() const {
    return (buffer_sizes[0] + buffer_sizes[1] + 1) * sizeof(Value);
  }

  template <class Member>
  SUMAC_FUNCTION void operator()(const Member& member) const {
    auto* bytes = static_cast<char*>(member.team_scratch(scratch_level).get_shmem(scratch_bytes()));
    auto* scratch = reinterpret_cast<Value*>(bytes + -address_of(bytes) % sizeof(Value));
    const int thread = on_gpu ? member.team_rank() : 0;
    const int n_threads = on_gpu ? member.team_size() : 1;
    const std::size_t chunk = tangent.cells.batches_per_chunk;
    const std::size_t first = member.league_rank() * chunk;
    for (std::size_t batch = first; batch < first + chunk && batch < tangent.cells.n_batches;
         ++batch)
      for (int c = 0; c < target.n_distinct_components(); ++c) {
        Value* from = scratch;
        Value* to = scratch + buffer_sizes[0];
        int n_lines = power(Q, n_axes - 1);
        for (int line = thread; line < n_lines; line += n_threads)
          write_summands(batch, c, line, n_lines, from);
        for (int sweep = 0; sweep < n_axes; ++sweep) {
          team_barrier();
          for (int line = thread; line < n_lines; line += n_threads)
            contract(sweep, line, n_lines, from, to);
          Value* const written = to;
          to = from;
          from = written;
          n_lines = n_lines * P / Q;
        }
        team_barrier();
        target.add(batch, c, from, thread, n_threads);
        team_barrier();
      }
  }

  /// Writes the summands at the points of a line along x.
  SUMAC_FUNCTION void write_summands(std::size_t batch, int component, int line, int n_lines,
                                     Value* arrays) const {
    const Number* points = tables + 3 * P * Q;
    const Number* weights = points + Q;
    const int place[3] = {0, line % Q, line / Q};
    Point<dim, Number> xi;
    Number line_weight = 1;
    for (int d = 1; d < dim; ++d) {
      xi[d] = points[place[d]];
      line_weight *= weights[place[d]];
    }
    for (int i = 0; i < Q; ++i) {
      xi[0] = points[i];
      const int q = line * Q + i;
      const auto at = tangent.at(batch, q, xi, line_weight * weights[i], component);
      const auto write = [&](int summand, Value value) {
        if (plan.array_of[summand] >= 0) arrays[plan.array_of[summand] * n_lines * Q + q] = value;
      };
      SUMAC_UNROLL
      for (int e = 0; e < dim; ++e) {
        for (int d = 0; d < e; ++d)
          write(diffusion_summand(d, e), at.diffusion[d][e] + at.diffusion[e][d]);
        write(diffusion_summand(e, e), at.diffusion[e][e]);
        write(drift_summand(e), at.drift[e]);
      }
      write(int{reaction_summand}, at.reaction);
    }
  }

  /// Sums over the slowest index, and makes the node's the fastest. So all sweeps look alike, and
  /// the last leaves the nodes in lexicographic order.
  SUMAC_FUNCTION void contract(int sweep, int line, int n_lines, const Value* from,
                               Value* to) const {
    // Up to this many sums stay in registers.
    constexpr int block = 3;
    for (int output = 0; output < plan.n_arrays[sweep + 1]; ++output)
      for (int first = 0; first < P; first += block) {
        Value sums[block] = {};
        for (int factor = 0; factor < 3; ++factor) {
          if (plan.inputs[sweep][output][factor] < 0) continue;
          const Value* input = from + plan.inputs[sweep][output][factor] * n_lines * Q + line;
          const Number* rows = tables + (factor * P + first) * Q;
          for (int q = 0; q < Q; ++q) {
            const Value value = input[q * n_lines];
            // A row past the last node reads on in the tables, and its sum is dropped.
            SUMAC_UNROLL
            for (int i = 0; i < block; ++i) sums[i] += Value(rows[i * Q + q]) * value;
          }
        }
        SUMAC_UNROLL
        for (int i = 0; i < block; ++i)
          if (first + i < P) to[(output * n_lines + line) * P + first + i] = sums[i];
      }
  }

  void run() {
    int n_lines = 1;
    for (int done = 0; done <= n_axes; ++done) {
      const int size = power(P, done) * power(Q, n_axes - done);
      buffer_sizes[done % 2] = std::max(buffer_sizes[done % 2], plan.n_arrays[done] * size);
      if (done < n_axes) n_lines = std::max(n_lines, size / Q);
    }
    if (on_gpu && scratch_bytes() <= 40 * 1024) scratch_level = 0;
    const int team_size = on_gpu ? std::min((n_lines + 31) / 32 * 32, 128) : 1;
    const std::size_t chunk = tangent.cells.batches_per_chunk;
    Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<128, 1>> policy(
        (tangent.cells.n_batches + chunk - 1) / chunk, team_size);
    policy.set_scratch_size(scratch_level, Kokkos::PerTeam(scratch_bytes() + sizeof(Value)));
    Kokkos::parallel_for("factorized_diagonal", light_weight(policy), *this);
  }
};

/// See `FactorizedDiagonal::tables`. With `is_summed`, one point of weight one stands for all, and
/// the tables hold the diagonals of the 1D matrices.
template <class Number>
std::vector<Number> product_tables(int P, const Rule& rule, bool is_summed) {
  const auto nodes = gauss_lobatto_rule(P).points;
  const auto N = lagrange_values(nodes, rule.points);
  const auto D = lagrange_derivatives(nodes, rule.points);
  std::vector<Number> tables;
  for (int factor = 0; factor < 3; ++factor)
    for (int i = 0; i < P; ++i) {
      double sum = 0;
      for (std::size_t q = 0; q < rule.points.size(); ++q) {
        const double product = (factor < 2 ? N : D)[q * P + i] * (factor < 1 ? N : D)[q * P + i];
        sum += rule.weights[q] * product;
        if (!is_summed) tables.push_back(product);
      }
      if (is_summed) tables.push_back(sum);
    }
  const Rule& points = is_summed ? Rule{{0.5}, {1}} : rule;
  tables.insert(tables.end(), points.points.begin(), points.points.end());
  tables.insert(tables.end(), points.weights.begin(), points.weights.end());
  return tables;
}

}  // namespace

template <int dim, class Number>
void add_factorized_diagonal(const Domain<Number>& domain,
                             const ReferenceTangent<dim, Number>& tangent,
                             const DiagonalTarget<Number>& target) {
  const Diffusion diffusion = tangent.tangent.stored.diffusion;
  const bool is_diagonal = tangent.cells.cell_class == CellClass::cartesian &&
                           (diffusion == Diffusion::scalar || diffusion == Diffusion::small_strain);
  const bool is_summed = tangent.is_constant_in_cells();
  const int P = domain.space->element().n_nodes_1d();
  const auto tables =
      upload("diagonal_tables", product_tables<Number>(P, domain.rule.line, is_summed));
  FactorizedDiagonal<dim, Number>{tangent,
                                  plan_sweeps(domain.entity_dim(), tangent.has_diffusion,
                                              is_diagonal, tangent.has_drift, tangent.has_reaction),
                                  domain.entity_dim(),
                                  P,
                                  is_summed ? 1 : static_cast<int>(domain.rule.line.points.size()),
                                  tables.data(),
                                  target}
      .run();
  ExecutionSpace().fence();  // The tables must outlive the kernel.
}

template void add_factorized_diagonal(const Domain<double>&, const ReferenceTangent<2, double>&,
                                      const DiagonalTarget<double>&);
template void add_factorized_diagonal(const Domain<float>&, const ReferenceTangent<2, float>&,
                                      const DiagonalTarget<float>&);
template void add_factorized_diagonal(const Domain<double>&, const ReferenceTangent<3, double>&,
                                      const DiagonalTarget<double>&);
template void add_factorized_diagonal(const Domain<float>&, const ReferenceTangent<3, float>&,
                                      const DiagonalTarget<float>&);

}  // namespace sumac::detail
