#include "sumac/physics/quantity.h"

#include <fmt/format.h>

#include "buffer_size.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// One entry times JxW, summed over the lanes of a point that hold cells of a color.
template <class Number>
struct WeightedEntry {
  PackView<Number> values;
  PackView<Number> weights;
  std::size_t first_batch;
  std::size_t n_cells;
  int entry;

  SUMAC_FUNCTION Sums<1> operator()(std::size_t i) const {
    constexpr int width = Simd<Number>::width;
    const std::size_t batch = i / values.extent(1);
    const std::size_t q = i % values.extent(1);
    const Simd<Number> product =
        values(first_batch + batch, q, entry) * weights(first_batch + batch, q, 0);
    double sum = 0;
    for (int lane = 0; lane < width && batch * width + lane < n_cells; ++lane) sum += product[lane];
    return {sum};
  }
};

}  // namespace

template <class Number>
void for_each_state_buffer(const Domain<Number>& domain, const BufferWork<Number>& work) {
  const LogEvent event("evaluate quantity");
  mpi::fail_together(domain.communicator(), [&] {
    const int n_points = domain.n_points();
    const int n_entries =
        buffer_entries(domain.space->mesh->dim, domain.space->n_components, domain.kind).reaction;
    const std::size_t per_batch = std::size_t{1} * n_points * n_entries;
    const std::uint32_t n_batches = batches_in_buffer(domain, n_entries);
    const auto values = allocate<Simd<Number>>("state_buffer", n_batches * per_batch);
    for (const auto& color : domain.colors)
      for (std::uint32_t begin = 0; begin < color.n_batches; begin += n_batches)
        work(color, {values.data(),
                     n_points,
                     n_entries,
                     {begin, std::min(begin + n_batches, color.n_batches)}});
    ExecutionSpace().fence();
  });
}

template <class Number>
void require_quantity_result(const Domain<Number>& domain, const PointData<Number>& result,
                             int n_entries) {
  result.require_domain(domain);
  if (result.n_entries() != n_entries)
    throw UsageError(fmt::format(
        "The quantity has {0} entries, but the PointData for it has {1}. Make that with "
        "create_point_data({0}).",
        n_entries, result.n_entries()));
}

template <class Number>
PointData<Number> point_weights(const DomainPointer<Number>& domain) {
  PointData<Number> weights(domain, 1);
  mpi::fail_together(domain->communicator(), [&] {
    for (const auto& color : domain->colors) {
      PointGeometry<Number> wanted;
      wanted.JxW =
          Kokkos::subview(weights.values(),
                          Kokkos::make_pair(color.first_batch, color.first_batch + color.n_batches),
                          Kokkos::ALL, Kokkos::ALL);
      if (color.JxW.size() == wanted.JxW.size())
        Kokkos::deep_copy(flatten(wanted.JxW), flatten(color.JxW));
      else
        compute_point_geometry(*domain, color, wanted);
    }
  });
  return weights;
}

template <class Number>
std::vector<double> integrate_entries(const DomainPointer<Number>& domain,
                                      const PointData<Number>& data) {
  const PointData<Number> weights = point_weights(domain);
  std::vector<double> sums(data.n_entries());
  for (const auto& color : domain->colors)
    for (int entry = 0; entry < data.n_entries(); ++entry) {
      double sum = 0;
      sum_on_rank<1>("integrate_entry", std::size_t{color.n_batches} * domain->n_points(),
                     WeightedEntry<Number>{data.values(), weights.values(), color.first_batch,
                                           color.n_cells, entry},
                     HostSpan<double>(&sum, 1));
      ExecutionSpace().fence();
      sums[entry] += sum;
    }
  mpi::sum(domain->communicator(), sums.data(), data.n_entries());
  return sums;
}

template void for_each_state_buffer(const Domain<double>&, const BufferWork<double>&);
template void for_each_state_buffer(const Domain<float>&, const BufferWork<float>&);
template void require_quantity_result(const Domain<double>&, const PointData<double>&, int);
template void require_quantity_result(const Domain<float>&, const PointData<float>&, int);
template PointData<double> point_weights(const DomainPointer<double>&);
template PointData<float> point_weights(const DomainPointer<float>&);
template std::vector<double> integrate_entries(const DomainPointer<double>&,
                                               const PointData<double>&);
template std::vector<double> integrate_entries(const DomainPointer<float>&,
                                               const PointData<float>&);

}  // namespace sumac::detail
