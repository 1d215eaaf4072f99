#pragma once

// The kernels of the library sumac::elements that laws on an `AnyElement` run. Each finds the
// element, and whether it is on cells or faces, from the domain.

#include "sumac/physics/detail/tangent.h"

namespace sumac::detail::compiled {

/// Runs a `StateKernel`. In float, it takes only scalar fields.
template <class Number>
void write_state(const Domain<Number>& domain, const Color<Number>& color,
                 const PointBuffer<Number>& buffer, const Source<Number>& u);

/// Adds a stored tangent times `src` to `dst`. It takes only scalar fields.
template <class Number>
void apply_tangent(const Domain<Number>& domain, const StoredTangent<Number>& stored,
                   const Color<Number>& color, BatchRange batches, const Source<Number>& src,
                   const Target<Number>& dst);

}  // namespace sumac::detail::compiled
