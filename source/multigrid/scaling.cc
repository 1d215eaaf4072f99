#include "scaling.h"

#include <cmath>

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// Keeps a zero residual from being divided by zero.
constexpr double least_sum = 1e-290;

/// Flags the unconstrained DoFs, and returns the sum of the square roots of their diagonal entries.
double mark_free(const DeviceArray<std::uint8_t>& flags, const Vector<float>& constrained,
                 const Vector<float>& diagonal) {
  std::uint8_t* is_free = flags.data();
  const float* is_constrained = constrained.view().data();
  const float* d = diagonal.view().data();
  return sum_over_entries<1>(
      "mark_free_dofs", *diagonal.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        is_free[i] = is_constrained[i] == 0;
        return Sums<1>{is_constrained[i] == 0 ? std::sqrt(std::fabs(d[i])) : 0.0};
      })[0];
}

}  // namespace

Scaling::Scaling(const DeviceConstraints<float>& constraints, const Vector<float>& diagonal,
                 double operator_factor)
    : is_free_(allocate<std::uint8_t>("is_free", diagonal.view().size())),
      given_sum_("residual_sum", 1),
      operator_factor_(operator_factor) {
  Vector<float> is_constrained(diagonal.index_map());
  constraints.fill_constrained(is_constrained, 1);
  if (const double sum = mark_free(is_free_, is_constrained, diagonal); sum > 0) wanted_sum_ = sum;
}

void Scaling::to_float(Vector<float>& defect, const Vector<double>& src) const {
  float* to = defect.view().data();
  const double* from = src.view().data();
  const std::uint8_t* is_free = is_free_.data();
  sum_on_rank<1>(
      "residual_sum", is_free_.size(),
      KOKKOS_LAMBDA(std::size_t i) { return Sums<1>{is_free[i] * std::fabs(from[i])}; },
      given_sum_);
  if (MPI_Comm comm = src.index_map()->communicator(); mpi::size(comm) > 1)
    Kokkos::deep_copy(given_sum_, mpi::sum(comm, download(given_sum_)[0]));

  const double* given = given_sum_.data();
  const double wanted = -wanted_sum_;
  for_each_entry(
      "residual_to_float", is_free_.size(), KOKKOS_LAMBDA(std::size_t i) {
        to[i] = is_free[i] * from[i] / (*given + least_sum) * wanted;
      });
}

void Scaling::to_double(Vector<double>& dst, const Vector<float>& x,
                        const Vector<double>& src) const {
  double* to = dst.view().data();
  const float* from = x.view().data();
  const double* original = src.view().data();
  const std::uint8_t* is_free = is_free_.data();
  const double* given = given_sum_.data();
  const double inverse_wanted = 1 / wanted_sum_;
  const double factor = operator_factor_;
  for_each_entry(
      "correction_to_double", is_free_.size(), KOKKOS_LAMBDA(std::size_t i) {
        const double unit = factor * (*given + least_sum);
        to[i] = is_free[i] != 0 ? from[i] * inverse_wanted * unit : original[i];
      });
}

}  // namespace sumac::detail
