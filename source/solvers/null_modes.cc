#include "null_modes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../base/scramble.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// A ratio of excess to flow, as `judge` measures it, above which the result gets a note. It stands
/// for a few percent of the true flow through the domain.
constexpr double largest_excess = 0.1;
/// The ratio above which the solve fails. With a linear pressure, an inlet without an outlet comes
/// to 5.5 or more, and a lid that moves only one of its ends to 3.5 at most. Both fall about as the
/// root of the degree rises.
constexpr double gross_excess = 4.2;

template <class Number>
void multiply_by_noise(Vector<Number>& dst, const Vector<Number>& src) {
  Number* to = dst.view().data();
  const Number* from = src.view().data();
  const GlobalIndex first = src.index_map()->first_owned();
  for_each_entry(
      "scramble entries", src.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { to[i] = noise_at(first + i) * from[i]; });
}

}  // namespace

void Imbalance::report_in(SolverResult& result) const {
  if (!note.empty()) result.note = note;
  if (is_gross) result.reason = StopReason::incompatible_data;
}

// Noise keeps the fluxes around a node from cancelling. The sum of their magnitudes over one layer
// of nodes is then a measure of the flow through the domain, in the units of the excess.
template <class Number>
Imbalance NullModes<Number>::judge(const std::vector<double>& excess, OperatorRef<Number> A,
                                   const Vector<Number>& x, Vector<Number>& spare,
                                   Vector<Number>& other_spare, const Vector<Number>* rhs) const {
  if (std::all_of(excess.begin(), excess.end(), [](double sum) { return sum == 0; })) return {};
  multiply_by_noise(spare, x);
  A.vmult(other_spare, spare);
  const std::vector<double> fluxes = constants_->magnitudes(other_spare);
  Imbalance imbalance;
  for (std::size_t i = 0; i < excess.size() && !imbalance.is_gross; ++i) {
    const FreeConstant<Number>& constant = constants_->list()[i];
    const double size = std::abs(excess[i]);
    const double flow = fluxes[i] / constant.n_dofs_across;
    if (!(size > largest_excess * flow)) continue;
    // The defect of an earlier solution has its excess in all rows, and the correction has no flow
    // to compare that with. An inlet leaves most rows empty.
    imbalance.is_gross = size > gross_excess / std::sqrt(constant.degree) * flow &&
                         (!rhs || constants_->share_without_source(i, *rhs, size) > 0.2);
    imbalance.note = fmt::format(
        "Inflow and outflow of a closed domain differ by {:.2e} in the equations of field {}, and "
        "the difference was spread evenly over that domain. Balance the boundary data and the "
        "sources, or open a boundary.",
        size, constant.parts->field);
  }
  return imbalance;
}

template class NullModes<float>;
template class NullModes<double>;

}  // namespace sumac::detail
