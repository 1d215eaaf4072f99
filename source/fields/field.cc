#include "sumac/fields/detail/field.h"

#include <fmt/format.h>

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {

void complete(const SpaceArrays& space, Vector<double>& u) {
  u.require_layout(*space.index_map, "The vector");
  u.update_ghost_values();
  const Constraints& constraints = space.constraints;
  if (constraints.offsets.empty()) return;
  const auto nodes = borrow("constrained_nodes", constraints.nodes);
  const auto starts = borrow("row_starts", constraints.row_starts);
  const auto masters = borrow("masters", constraints.masters);
  const auto weights = borrow("weights", constraints.weights);
  const auto offsets = borrow("offsets", constraints.offsets);
  const std::size_t n = space.n_components;
  double* values = u.storage().data();
  Kokkos::parallel_for(
      "complete_constraints", range(offsets.size()), KOKKOS_LAMBDA(std::size_t row) {
        double sum = offsets(row);
        for (auto k = starts(row); k < starts(row + 1); ++k) sum += weights(k) * values[masters(k)];
        // An entry that is its own master may be that of others too, which read it meanwhile.
        const std::size_t dof = nodes(row / n) * n + row % n;
        if (starts(row) == starts(row + 1) || masters(starts(row)) != dof) values[dof] = sum;
      });
  ExecutionSpace().fence();
}

template <class Number>
Vector<double> completed(const SpaceArrays& space, const Vector<Number>& u) {
  u.require_layout(*space.index_map, "The vector");
  Vector<double> copy(space.index_map);
  copy.copy_from(u);
  complete(space, copy);
  return copy;
}

template <class Number>
std::vector<double> local_values(const SpaceArrays& space, const Vector<Number>& u) {
  u.require_layout(*space.index_map, "The vector");
  const auto owned = u.copy_to_host();
  return to_local_values(space, {owned.begin(), owned.end()});
}

PointFunction through_host(int dim, int n_values, HostFunction function) {
  return
      [=, function = std::move(function)](const double* points, std::size_t count, double* values) {
        const auto evaluate = [&](const double* x, double* result) {
          for (std::size_t i = 0; i < count; ++i) function(x + i * dim, result + i * n_values);
        };
        ExecutionSpace().fence();
        if (!on_gpu || count == 0) return evaluate(points, values);
        std::vector<double> results(count * n_values);
        evaluate(download(DeviceArray<const double>(points, count * dim)).data(), results.data());
        Kokkos::deep_copy(DeviceArray<double>(values, results.size()),
                          HostSpan<const double>(results.data(), results.size()));
      };
}

void require_components(const SpaceArrays& space, int n_given, int per_component) {
  if (n_given != space.n_components * per_component)
    throw UsageError(fmt::format("The function returns {} numbers, but this space needs {}.",
                                 n_given, space.n_components * per_component));
}

template Vector<double> completed(const SpaceArrays&, const Vector<double>&);
template Vector<double> completed(const SpaceArrays&, const Vector<float>&);
template std::vector<double> local_values(const SpaceArrays&, const Vector<double>&);
template std::vector<double> local_values(const SpaceArrays&, const Vector<float>&);

}  // namespace sumac::detail
