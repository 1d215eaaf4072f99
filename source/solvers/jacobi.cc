#include "sumac/solvers/jacobi.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "sumac/base/error.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac {
namespace {

/// Returns the numbers of entries that were too close to zero, and that were not finite.
template <class Number>
detail::Sums<2> invert_entries(Vector<Number>& diagonal) {
  Number* d = diagonal.view().data();
  const Number largest = std::numeric_limits<Number>::max();
  return detail::sum_over_entries<2>(
      {"jacobi invert", 1}, *diagonal.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        const Number entry = d[i];
        const Number inverse = 1 / entry;
        d[i] = inverse;
        return detail::Sums<2>{
            {std::fabs(inverse) > largest ? 1.0 : 0.0, std::fabs(entry) <= largest ? 0.0 : 1.0}};
      });
}

}  // namespace

template <class Number>
Jacobi<Number>::Jacobi(Vector<Number>&& diagonal) : inverse_diagonal_(std::move(diagonal)) {
  const detail::Sums<2> faults = invert_entries(inverse_diagonal_);
  if (faults[0] + faults[1] > 0)
    throw SolverError(
        fmt::format("Jacobi cannot divide by this diagonal: of its {} entries, {:.0f} are zero and "
                    "{:.0f} are NaN or infinite. Check the operator's coefficients.",
                    inverse_diagonal_.size(), faults[0], faults[1]));
}

template <class Number>
void Jacobi<Number>::vmult(Vector<Number>& dst, const Vector<Number>& src) const {
  const Number* d = inverse_diagonal_.view().data();
  const IndexMap& map = *inverse_diagonal_.index_map();
  dst.require_layout(map, "The output of Jacobi::vmult");
  src.require_layout(map, "The input of Jacobi::vmult");
  Number* to = dst.view().data();
  const Number* from = src.view().data();
  detail::for_each_entry(
      {"jacobi", 1}, map.n_owned(), KOKKOS_LAMBDA(std::size_t i) { to[i] = d[i] * from[i]; });
}

template class Jacobi<float>;
template class Jacobi<double>;

}  // namespace sumac
