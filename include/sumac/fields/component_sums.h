#pragma once

#include "sumac/fields/detail/reactions.h"
#include "sumac/space/function_space.h"

namespace sumac {

/// The sum of the entries of each component. For a load vector or a residual, that is the total
/// force or flux. Collective.
template <int dim>
std::vector<double> component_sums(const FunctionSpace<dim>& space, const Vector<double>& vector) {
  return detail::component_sums(*space.arrays(), vector);
}

}  // namespace sumac
