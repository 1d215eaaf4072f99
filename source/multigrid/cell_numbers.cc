#include "cell_numbers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "grouping.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {

template <class Number>
CellNumbers mean_in_cells(const Domain<Number>& domain, const TangentPart<Number>& part,
                          int first_entry, int n_entries) {
  constexpr std::size_t width = Simd<Number>::width;
  const std::size_t n = n_entries;
  auto means = allocate<double>("cell_means", domain.space->mesh->n_cells * n);
  std::vector<double> fractions = domain.rule.in_dimension(domain.entity_dim()).weights;
  const double volume = std::accumulate(fractions.begin(), fractions.end(), 0.0);
  for (double& fraction : fractions) fraction /= volume;
  const auto weights = upload("point_weights", fractions);
  for (const Color<Number>& color : domain.colors) {
    const LocalIndex* cells = color.mesh_cell.data();
    const std::size_t first_batch = color.first_batch;
    for_each_index(
        "mean in cells", color.n_cells * n, KOKKOS_LAMBDA(std::size_t k) {
          const std::size_t i = k / n;
          const int entry = first_entry + static_cast<int>(k % n);
          double sum = 0;
          for (std::size_t q = 0; part.values && q < weights.size(); ++q)
            sum += weights(q) * part(first_batch + i / width, q, entry)[i % width];
          means(cells[i] * n + k % n) = part.values ? sum : part.constant;
        });
  }
  return means;
}

template CellNumbers mean_in_cells(const Domain<float>&, const TangentPart<float>&, int, int);
template CellNumbers mean_in_cells(const Domain<double>&, const TangentPart<double>&, int, int);

CellNumbers contrast_in_cells(const PointData<double>& data) {
  constexpr std::size_t width = Simd<double>::width;
  auto contrast = allocate<double>("cell_numbers", data.domain().space->mesh->n_cells);
  const PackView<double>& values = data.values();
  for (const Color<double>& color : data.domain().colors) {
    const LocalIndex* cells = color.mesh_cell.data();
    const std::size_t first_batch = color.first_batch;
    for_each_index(
        "contrast in cells", color.n_cells, KOKKOS_LAMBDA(std::size_t i) {
          double least = HUGE_VAL;
          double largest = 0;
          for (std::size_t q = 0; q < values.extent(1); ++q) {
            const double value = values(first_batch + i / width, q, 0)[i % width];
            least = std::fmin(least, value);
            largest = std::fmax(largest, value);
          }
          contrast(cells[i]) = largest / least;
        });
  }
  return contrast;
}

CellNumbers largest_in_cells(const Domain<double>& domain, const Vector<double>& vector) {
  constexpr std::size_t width = Simd<double>::width;
  auto largest = allocate<double>("cell_numbers", domain.space->mesh->n_cells);
  const double* values = vector.with_halo().storage().data();
  const std::size_t n_components = domain.space->n_components;
  for (const Color<double>& color : domain.colors) {
    const LocalIndex* cells = color.mesh_cell.data();
    const auto nodes = color.local_to_global;
    for_each_index(
        "largest in cells", color.n_cells, KOKKOS_LAMBDA(std::size_t i) {
          double result = 0;
          for (std::size_t k = 0; k < nodes.extent(1); ++k) {
            const std::size_t node = PackedNode{nodes(i / width, k, i % width)}.index();
            for (std::size_t c = 0; c < n_components; ++c)
              result = std::fmax(result, std::fabs(values[node * n_components + c]));
          }
          largest(cells[i]) = result;
        });
  }
  return largest;
}

double largest_of(const CellNumbers& numbers, MPI_Comm comm) {
  double largest = 0;
  Kokkos::parallel_reduce(
      "largest of cells", range(numbers.size()),
      KOKKOS_LAMBDA(std::size_t i, double& result) { result = std::fmax(result, numbers(i)); },
      Kokkos::Max<double>(largest));
  return mpi::max(comm, std::max(largest, 0.0));
}

void fill_cells(const PointData<double>& data, int entry, const CellNumbers& numbers) {
  constexpr int width = Simd<double>::width;
  const PackView<double>& values = data.values();
  const std::size_t n_points = values.extent(1);
  for (const Color<double>& color : data.domain().colors) {
    const LocalIndex* cells = color.mesh_cell.data();
    const std::size_t first_batch = color.first_batch;
    for_each_index(
        "fill cells", color.n_batches * n_points, KOKKOS_LAMBDA(std::size_t i) {
          const std::size_t batch = i / n_points;
          values(first_batch + batch, i % n_points, entry) = Simd<double>::generate(
              [&](int lane) { return numbers(cells[batch * width + lane]); });
        });
  }
}

}  // namespace sumac::detail
