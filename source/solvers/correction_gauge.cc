#include "correction_gauge.h"

#include <cmath>

#include "../base/scramble.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {

void randomize(Vector<double>& vector, std::uint64_t seed) {
  double* x = vector.view().data();
  const std::uint64_t first = vector.index_map()->first_owned() + (seed << 48);
  for_each_entry(
      "random vector", vector.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { x[i] = noise_at(first + i); });
}

void measure_rows(Vector<double>& sizes, OperatorRef<double> A, Vector<double>& spare,
                  Vector<double>& other_spare) {
  sizes.fill(0);
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    randomize(spare, seed);
    A.vmult(other_spare, spare);
    double* size = sizes.view().data();
    const double* product = other_spare.view().data();
    for_each_entry(
        "row sizes", sizes.view().size(),
        KOKKOS_LAMBDA(std::size_t i) { size[i] = std::fmax(size[i], std::fabs(product[i])); });
  }
}

void scale_rows(Vector<double>& dst, const Vector<double>& src, const Vector<double>& sizes) {
  double* to = dst.view().data();
  const double* from = src.view().data();
  const double* size = sizes.view().data();
  for_each_entry(
      {"divide rows", 1}, dst.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { to[i] = size[i] > 0 ? from[i] / size[i] : 0; });
}

CorrectionGauge::CorrectionGauge(OperatorRef<double> A, PreconditionerRef<double> preconditioner,
                                 const NullSpace<double>& null_space, Vector<double>& row_sizes,
                                 Vector<double>& correction, Vector<double>& spare)
    : preconditioner_(preconditioner),
      null_space_(null_space),
      row_sizes_(row_sizes),
      correction_(correction) {
  if (!has_preconditioner()) measure_rows(row_sizes, A, correction, spare);
}

double CorrectionGauge::operator()(const Vector<double>& residual) const {
  if (has_preconditioner())
    preconditioner_.vmult(correction_, residual);
  else
    scale_rows(correction_, residual, row_sizes_);
  null_space_.project_out(correction_);
  return correction_.l2_norm();
}

}  // namespace sumac::detail
