// The kernels of `outflow` run on few faces, so all degrees share one lightly optimized file.

#include "flow_table.h"
#include "sumac/physics/detail/outflow_term.h"

namespace sumac::detail::compiled {
namespace {

template <int degree>
TermPointer<double> outflow_from_degree(const DomainPointer<double>& faces,
                                        const StockCoefficient<double>& viscosity) {
  if constexpr (degree < max_flow_degree)
    if (faces->space->degree > degree) return outflow_from_degree<degree + 1>(faces, viscosity);
  TermPointer<double> term;
  visit_element<degree>(*faces, [&](auto element) {
    using Velocity = decltype(element);
    if constexpr (Velocity::n_components > 1)
      term = std::make_unique<OutflowTerm<Velocity>>(faces, viscosity);
  });
  return term;
}

}  // namespace

TermPointer<double> outflow_term(const DomainPointer<double>& faces,
                                 const StockCoefficient<double>& viscosity) {
  return outflow_from_degree<min_flow_degree>(faces, viscosity);
}

}  // namespace sumac::detail::compiled
