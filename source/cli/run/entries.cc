#include "run/entries.h"

#include "sumac/base/mpi.h"

namespace sumac::cli {

double sum_of_magnitudes(const Vector<double>& vector) {
  const double* values = vector.view().data();
  double sum = 0;
  Kokkos::parallel_reduce(
      "sum_of_magnitudes", entries_of(vector),
      KOKKOS_LAMBDA(std::size_t i, double& part) { part += std::fabs(values[i]); }, sum);
  return mpi::sum(vector.index_map()->communicator(), sum);
}

double spread(const Vector<double>& vector, const Vector<double>* selection) {
  const double* values = vector.view().data();
  const double* is_selected = selection ? selection->view().data() : nullptr;
  using Extremes = Kokkos::MinMax<double>;
  Extremes::value_type found;
  Kokkos::parallel_reduce(
      "spread", entries_of(vector),
      KOKKOS_LAMBDA(std::size_t i, Extremes::value_type & extremes) {
        if (is_selected && is_selected[i] == 0) return;
        if (values[i] < extremes.min_val) extremes.min_val = values[i];
        if (values[i] > extremes.max_val) extremes.max_val = values[i];
      },
      Extremes(found));
  MPI_Comm comm = vector.index_map()->communicator();
  const double least = mpi::min(comm, found.min_val);
  const double largest = mpi::max(comm, found.max_val);
  return largest > least ? largest - least : 0;
}

}  // namespace sumac::cli
