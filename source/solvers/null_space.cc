#include "sumac/solvers/null_space.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "basis.h"
#include "sumac/base/error.h"

namespace sumac {

template <class Number>
NullSpace<Number>::NullSpace(std::vector<Vector<Number>> vectors) {
  for (Vector<Number>& vector : vectors) extend(std::move(vector));
}

template <class Number>
NullSpace<Number>::NullSpace(const Vector<Number>& vector) {
  extend(vector.clone());
}

template <class Number>
void NullSpace<Number>::extend(Vector<Number> vector) {
  const double length = vector.l2_norm();
  // The second pass removes the rounding errors of the first.
  project_out(vector);
  project_out(vector);
  const double rest = vector.l2_norm();
  if (!(rest > 100 * std::numeric_limits<Number>::epsilon() * length))
    throw InputError(fmt::format(
        "NullSpace: vector {} is zero, not finite, or a combination of those before it.",
        basis_->size()));
  vector.scale(1 / rest);
  basis_->push_back(std::move(vector));
}

template <class Number>
void NullSpace<Number>::project_out(Vector<Number>& x) const {
  if (empty()) return;
  x.require_layout(*basis_->front().index_map(), "A vector that meets a NullSpace");
  detail::VectorList<Number> basis;
  basis.reserve(basis_->size());
  for (const Vector<Number>& vector : *basis_) basis.push_back(&vector);
  detail::subtract_projection(x, basis);
}

template class NullSpace<float>;
template class NullSpace<double>;

}  // namespace sumac
