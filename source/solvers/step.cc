#include "step.h"

#include "sumac/base/mpi.h"

namespace sumac::detail {

double max_distance(const Vector<double>& first, const Vector<double>& second) {
  const double* a = first.view().data();
  const double* b = second.view().data();
  double distance = 0;
  if (first.view().size() > 0)
    Kokkos::parallel_reduce(
        "step change", range(first.view().size()),
        KOKKOS_LAMBDA(std::size_t i, double& largest) {
          const double here = std::fabs(a[i] - b[i]);
          largest = here > largest ? here : largest;
        },
        Kokkos::Max<double>(distance));
  return mpi::max(first.index_map()->communicator(), distance);
}

}  // namespace sumac::detail
