#pragma once

#include "sumac/matrix_free/point_data.h"

namespace sumac::detail {

/// Collective. The gradient of `u` at the points of some faces, as [component][direction].
template <class Number>
PointData<Number> face_gradients(const DomainPointer<Number>& faces, const Vector<Number>& u);

}  // namespace sumac::detail
