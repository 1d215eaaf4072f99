#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sumac/fields/detail/field.h"
#include "sumac/fields/detail/grid_sampler.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// What values and gradients are multiplied by before they are squared.
struct NormFactors {
  double of_values = 1;
  double of_gradients = 1;
};

/// The power of two that brings squares back into range, if their integral is near an end of it.
double factor_for_squares(double integral) {
  if (integral < 1e-250) return 0x1p600;
  return std::isfinite(integral) ? 1 : 0x1p-600;
}

/// An `ExactFunction` at the points of a chunk, as [`list_position` + lane][component][entry].
struct ExactNumbers {
  /// The function's values, or null if there is no function.
  double* numbers;
  int per_point;
  int per_component;
  bool has_all_components;

  /// `component` is the `chosen`-th of those that are integrated.
  SUMAC_FUNCTION Simd<double> operator()(std::size_t position, int chosen, int component,
                                         int entry) const {
    const int offset = (has_all_components ? component : chosen) * per_component + entry;
    return Simd<double>::generate(
        [&](int lane) { return numbers[(position + lane) * per_point + offset]; });
  }
};

/// Each line of each batch in a chunk has sums of its own, to which all chunks add. So no thread
/// waits for another, and the order of the terms is fixed.
struct AddIntegrands {
  using Value = Simd<double>;

  CellChunk chunk;
  GridPolynomial mapping;
  GridPolynomial field;
  /// The quadrature weight of each point.
  const double* weights;
  const int* components;
  int n_chosen;
  ExactNumbers exact_values;
  ExactNumbers exact_gradients;
  /// The integrals of the components and the squares of the two norms, as [sum][batch][line].
  Value* sums;
  std::size_t n_slots;
  NormFactors factors;

  SUMAC_FUNCTION void operator()(std::size_t batch, int line) const {
    const int n = n_chosen;
    const int dim = field.dim;
    const Value is_cell = Value::generate([&](int lane) { return chunk.has_cell(batch, lane); });
    Value* own = sums + batch * field.n_lines + line;
    Value squares = 0;
    Value gradient_squares = 0;
    for (int k = 0; k < field.basis.n_points; ++k) {
      const GridJacobian jacobian(mapping, batch, line, k);
      const Value JxW = is_cell * weights[line + field.n_lines * k] * jacobian.determinant;
      const std::size_t first = field.list_position(batch, line, k);
      for (int i = 0; i < n; ++i) {
        const int c = components[i];
        Value value = field.value(batch, c, line, k);
        auto gradient = jacobian.gradient(field.derivatives(batch, c, line, k));
        if (exact_values.numbers) value -= exact_values(first, i, c, 0);
        for (int d = 0; d < 3; ++d)
          if (exact_gradients.numbers && d < dim) gradient[d] -= exact_gradients(first, i, c, d);
        own[i * n_slots] += JxW * value;
        value *= factors.of_values;
        gradient = Value(factors.of_gradients) * gradient;
        squares += JxW * value * value;
        gradient_squares += JxW * dot(gradient, gradient);
      }
    }
    own[n * n_slots] += squares;
    own[(n + 1) * n_slots] += gradient_squares;
  }
};

struct SumOfLanes {
  const Simd<double>* packs;

  SUMAC_FUNCTION Sums<1> operator()(std::size_t i) const {
    double sum = 0;
    for (int lane = 0; lane < CellChunk::width; ++lane) sum += packs[i][lane];
    return {sum};
  }
};

/// This rank's share of the sums of `AddIntegrands`.
void integrate_on_rank(const SpaceArrays& space, const double* local_values,
                       const ExactFunction& exact_value, const ExactFunction& exact_gradient,
                       const std::vector<int>& components, const NormFactors& factors,
                       std::vector<double>& totals) {
  const MeshArrays& mesh = *space.mesh;
  const auto rule = CellRule::for_degree(mesh.family, space.degree + 1);
  const auto grid = SampleGrid::of_rule(rule, mesh.dim);
  const auto chunks = cell_chunks(mesh, grid, mesh.n_cells);
  if (chunks.empty()) return;
  GridSampler sample_mapping(mesh, grid, GridSampler::derivatives);
  GridSampler sample_field(space, local_values, grid, GridSampler::derivatives);
  const auto weights = upload("grid_weights", rule.in_dimension(mesh.dim).weights);

  const std::size_t n_slots = chunks[0].n_batches() * grid.n_lines();
  const auto sums = allocate<Simd<double>>("line_sums", totals.size() * n_slots);
  Kokkos::deep_copy(sums, Simd<double>{});
  const auto at_points = [&](bool is_needed, int n_numbers) {
    const std::size_t size = n_slots * grid.points_per_line() * CellChunk::width * n_numbers;
    return is_needed ? allocate<double>("at_points", size) : DeviceArray<double>();
  };
  const auto points = at_points(exact_value.evaluate || exact_gradient.evaluate, mesh.dim);
  const auto values = at_points(exact_value.evaluate != nullptr, exact_value.n_values);
  const auto gradients = at_points(exact_gradient.evaluate != nullptr, exact_gradient.n_values);
  const auto chosen = borrow("components", components);
  const auto exact_numbers = [&](const ExactFunction& function, double* numbers, int each) {
    return ExactNumbers{numbers, function.n_values, each,
                        function.n_values == space.n_components * each};
  };

  for (const CellChunk& chunk : chunks) {
    const GridPolynomial mapping = sample_mapping(chunk);
    const std::size_t count = points.data() ? list_points(chunk, mapping, points.data()) : 0;
    if (exact_value.evaluate) exact_value.evaluate(points.data(), count, values.data());
    if (exact_gradient.evaluate) exact_gradient.evaluate(points.data(), count, gradients.data());
    for_each_pair(
        "add_integrands", chunk.n_batches(), mapping.n_lines,
        AddIntegrands{chunk, mapping, sample_field(chunk), weights.data(), chosen.data(),
                      static_cast<int>(chosen.size()), exact_numbers(exact_value, values.data(), 1),
                      exact_numbers(exact_gradient, gradients.data(), mesh.dim), sums.data(),
                      n_slots, factors});
  }
  for (std::size_t k = 0; k < totals.size(); ++k)
    sum_on_rank<1>("sum_integrals", n_slots, SumOfLanes{sums.data() + k * n_slots},
                   HostSpan<double>(&totals[k], 1));
  ExecutionSpace().fence();
}

void check_components(const SpaceArrays& space, const std::vector<int>& components) {
  for (const int c : components)
    if (c < 0 || c >= space.n_components)
      throw UsageError(fmt::format("The space has no component {}. It has {}, which count from 0.",
                                   c, space.n_components));
  if (std::adjacent_find(components.begin(), components.end(), std::greater_equal<>()) !=
      components.end())
    throw UsageError(fmt::format("The components are {}. List each once, in ascending order.",
                                 fmt::join(components, ", ")));
}

void check_exact_size(const SpaceArrays& space, const ExactFunction& function, int n_chosen,
                      int per_component) {
  if (!function.evaluate) return;
  if (n_chosen == space.n_components)
    return require_components(space, function.n_values, per_component);
  const int for_chosen = n_chosen * per_component;
  const int for_all = space.n_components * per_component;
  if (function.n_values != for_chosen && function.n_values != for_all)
    throw UsageError(
        fmt::format("The function returns {} numbers. Give {} for the chosen components, or {} "
                    "for all of the space.",
                    function.n_values, for_chosen, for_all));
}

}  // namespace

Integrals integrate(const SpaceArrays& space, const Vector<double>& u,
                    const ExactFunction& exact_value, const ExactFunction& exact_gradient,
                    std::vector<int> components) {
  const LogEvent event("norms");
  u.require_layout(*space.index_map, "The vector");
  check_components(space, components);
  if (components.empty()) {
    components.resize(space.n_components);
    std::iota(components.begin(), components.end(), 0);
  }
  const int n = static_cast<int>(components.size());
  check_exact_size(space, exact_value, n, 1);
  check_exact_size(space, exact_gradient, n, space.mesh->dim);
  MPI_Comm comm = space.index_map->communicator();
  const auto sums_with = [&](const NormFactors& factors) {
    std::vector<double> sums(n + 2);
    mpi::fail_together(comm, [&] {
      integrate_on_rank(space, u.storage().data(), exact_value, exact_gradient, components, factors,
                        sums);
    });
    mpi::sum(comm, sums.data(), n + 2);
    return sums;
  };
  std::vector<double> sums = sums_with({});
  const NormFactors factors{factor_for_squares(sums[n]), factor_for_squares(sums[n + 1])};
  if (factors.of_values != 1 || factors.of_gradients != 1) sums = sums_with(factors);
  return {{sums.begin(), sums.begin() + n},
          std::sqrt(sums[n]) / factors.of_values,
          std::sqrt(sums[n + 1]) / factors.of_gradients};
}

}  // namespace sumac::detail
