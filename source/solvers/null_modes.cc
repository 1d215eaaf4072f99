#include "null_modes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "../base/scramble.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// An excess of a few percent of the flow through a domain comes to this in the measure below.
constexpr double largest_excess = 0.1;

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

// Noise keeps the fluxes around a node from cancelling. The sum of their magnitudes over one layer
// of nodes is then a measure of the flow through the domain, in the units of the excess.
template <class Number>
std::string NullModes<Number>::note_on(const std::vector<double>& excess, OperatorRef<Number> A,
                                       const Vector<Number>& x, Vector<Number>& spare,
                                       Vector<Number>& other_spare) const {
  if (std::all_of(excess.begin(), excess.end(), [](double sum) { return sum == 0; })) return {};
  multiply_by_noise(spare, x);
  A.vmult(other_spare, spare);
  const std::vector<double> fluxes = constants_->magnitudes(other_spare);
  for (std::size_t i = 0; i < excess.size(); ++i) {
    const FreeConstant<Number>& constant = constants_->list()[i];
    if (std::abs(excess[i]) > largest_excess * fluxes[i] / constant.n_dofs_across)
      return fmt::format(
          "The data is incompatible, as inflow is that cannot leave: the equations of field {} "
          "miss their balance by {:.2e}, which was spread evenly over the closed domain. Balance "
          "the boundary data and the sources, or open a boundary.",
          constant.parts->field, std::abs(excess[i]));
  }
  return {};
}

template class NullModes<float>;
template class NullModes<double>;

}  // namespace sumac::detail
