#pragma once

// The stock terms of sumac::elements that the benchmarks use too. CMake instantiates them for each
// built degree, and declares the same instances in extern_terms.h.

#include "sumac/operators/detail/elasticity_term.h"
#include "sumac/operators/detail/helmholtz_term.h"

namespace sumac::detail::compiled {

template <int degree, int n_components, class Number>
using Hexahedron = DefaultElement<CellFamily::hypercube, 3, degree, n_components, Number>;

}  // namespace sumac::detail::compiled

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types.
#define SUMAC_SHARED_TERMS_IN(Number, keywords, degree)                                    \
  keywords class HelmholtzTerm<compiled::Hexahedron<degree, 1, Number>, double, Absent>;   \
  keywords class HelmholtzTerm<compiled::Hexahedron<degree, 1, Number>, PointData<Number>, \
                               PointData<Number>>;                                         \
  keywords class StockElasticityTerm<compiled::Hexahedron<degree, 3, Number>, false>;
// NOLINTEND(bugprone-macro-parentheses)

/// `keywords` is `template` or `extern template`.
#define SUMAC_SHARED_TERMS(keywords, degree)      \
  namespace sumac::detail {                       \
  SUMAC_SHARED_TERMS_IN(double, keywords, degree) \
  SUMAC_SHARED_TERMS_IN(float, keywords, degree)  \
  }
