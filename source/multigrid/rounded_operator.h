#pragma once

#include "sumac/operators/operator.h"

namespace sumac::detail {

/// The same cells or faces in the same order, with their DoFs in batches of float.
DomainPointer<float> without_geometry(
    const Domain<double>& original,
    const std::shared_ptr<const DeviceConstraints<float>>& constraints);

/// Collective. `factor` times `A`, as an operator on vectors of float. Its terms run the kernels of
/// `A` and round each cell's result, so only that has to lie in the range of float.
///
/// `A` and `factor` must outlive the result, which follows their changes once it is updated too.
/// `cells` are those of `A`, and `rounded_cells` the same without geometry.
Operator<float> rounded_operator(const Operator<double>& A, const double& factor,
                                 const Domain<double>& cells,
                                 const DomainPointer<float>& rounded_cells);

}  // namespace sumac::detail
