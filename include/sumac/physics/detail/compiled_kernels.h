#pragma once

// The kernels of the library sumac::elements that laws on an `AnyElement` run. Each finds the
// element, and whether it is on cells or faces, from the domain.

#include "sumac/physics/detail/tangent.h"

namespace sumac::detail {

/// What a residual tests at each point: (flux, grad v) - (source, v).
struct Integrand {
  TangentPart<double> source;
  /// It is not stored if there is no flux.
  TangentPart<double> flux;
  /// Takes the number of a batch in its color to that in the parts.
  std::ptrdiff_t batch_shift = 0;
};

namespace compiled {

/// See `StateKernel`. In float, it takes only scalar fields.
template <class Number>
void write_state(const Domain<Number>& domain, const Color<Number>& color,
                 const PointBuffer<Number>& buffer, const Source<Number>& u);

void integrate(const Domain<double>& domain, const Color<double>& color, BatchRange batches,
               const Integrand& integrand, const Target<double>& dst);

/// For scalar fields.
template <class Number>
void apply_tangent(const Domain<Number>& domain, const StoredTangent<Number>& stored,
                   const Color<Number>& color, BatchRange batches, const Source<Number>& src,
                   const Target<Number>& dst);

}  // namespace compiled
}  // namespace sumac::detail
