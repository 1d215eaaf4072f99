#include "flow_table.h"

#include <fmt/format.h>

namespace sumac::detail {

std::vector<FieldShape> built_field_shapes(const SpaceArrays& space) {
  const int degree = space.field(0).degree;
  if (degree < compiled::min_flow_degree || degree > compiled::max_flow_degree ||
      space.field(1).degree != degree - 1)
    throw UsageError(fmt::format(
        "The fields have the degrees {} and {}. On AnyElements, the first must be from {} to {}, "
        "and the second one lower. For others, name the degrees with Element or SimplexElement.",
        degree, space.field(1).degree, compiled::min_flow_degree, compiled::max_flow_degree));
  return {{degree, space.mesh->dim}, {degree - 1, 1}};
}

namespace compiled {
namespace {

template <int degree, int... others>
FlowTable flow_kernels_for(const SpaceArrays& space) {
  if constexpr (degree >= min_flow_degree && degree <= max_flow_degree)
    if (space.degree == degree) return FlowKernels<degree>::on(space.mesh->cell());
  if constexpr (sizeof...(others) > 0) return flow_kernels_for<others...>(space);
  return {};
}

}  // namespace

TermPointer<double> flow_term(const DomainPointer<double>& domain,
                              const FlowCoefficients<double>& coefficients) {
  return flow_kernels_for<SUMAC_BUILT_DEGREES>(*domain->space).flow(domain, coefficients);
}

AddDivergence divergence_on(const Domain<double>& domain) {
  return flow_kernels_for<SUMAC_BUILT_DEGREES>(*domain.space).divergence;
}

}  // namespace compiled
}  // namespace sumac::detail
