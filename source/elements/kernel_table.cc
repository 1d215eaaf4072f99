#include "kernel_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace sumac {

std::vector<int> built_degrees() { return {SUMAC_BUILT_DEGREES}; }

namespace detail {

void require_built_degree(int degree) {
  const std::vector<int> built = built_degrees();
  if (std::find(built.begin(), built.end(), degree) == built.end())
    throw UsageError(fmt::format(
        "The space has degree {}, but AnyElement is built for {}. Add the degree to the CMake "
        "variable SUMAC_DEGREES and rebuild sumac, or name it with Element or SimplexElement.",
        degree, fmt::join(built, ", ")));
}

namespace compiled {
namespace {

template <class Number, int degree, int... others>
void enter_kernels(const Domain<Number>& domain, KernelTable<Number>& table) {
  if constexpr (sizeof...(others) > 0)
    if (domain.space->degree != degree) return enter_kernels<Number, others...>(domain, table);
  SolverKernels<degree, Number>::enter(domain, table);
  LightKernels<degree, Number>::enter(domain, table);
}

}  // namespace

template <class Number>
KernelTable<Number> kernels_for(const Domain<Number>& domain) {
  KernelTable<Number> table;
  enter_kernels<Number, SUMAC_BUILT_DEGREES>(domain, table);
  return table;
}

template <class Number>
void write_state(const Domain<Number>& domain, const Color<Number>& color,
                 const PointBuffer<Number>& buffer, const Source<Number>& u) {
  kernels_for(domain).write_state(color, buffer, u);
}

template <class Number>
void apply_tangent(const Domain<Number>& domain, const StoredTangent<Number>& stored,
                   const Color<Number>& color, BatchRange batches, const Source<Number>& src,
                   const Target<Number>& dst) {
  kernels_for(domain).apply_tangent(stored, color, batches, src, dst);
}

template KernelTable<double> kernels_for(const Domain<double>&);
template KernelTable<float> kernels_for(const Domain<float>&);
template void write_state(const Domain<double>&, const Color<double>&, const PointBuffer<double>&,
                          const Source<double>&);
template void write_state(const Domain<float>&, const Color<float>&, const PointBuffer<float>&,
                          const Source<float>&);
template void apply_tangent(const Domain<double>&, const StoredTangent<double>&,
                            const Color<double>&, BatchRange, const Source<double>&,
                            const Target<double>&);
template void apply_tangent(const Domain<float>&, const StoredTangent<float>&, const Color<float>&,
                            BatchRange, const Source<float>&, const Target<float>&);

}  // namespace compiled
}  // namespace detail
}  // namespace sumac
