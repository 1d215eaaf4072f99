#include "sumac/operators/detail/helmholtz_term.h"

namespace sumac::detail {
namespace {

template <class Number>
struct ScaleEntries {
  PackView<Number> stored;
  int begin;
  int end;
  Number constant;
  const Simd<Number>* at_points;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const std::size_t n_points = stored.extent(1);
    const Simd<Number> factor = at_points ? at_points[i] : constant;
    for (int entry = begin; entry < end; ++entry)
      stored(i / n_points, i % n_points, entry) *= factor;
  }

  void run() const {
    Kokkos::parallel_for("scale_metric", range(stored.extent(0) * stored.extent(1)), *this);
  }
};

}  // namespace

template <class Number>
void scale_entries(const PackView<Number>& stored, const Color<Number>& color, int begin, int end,
                   const TangentPart<Number>& factor) {
  const auto* first = factor.values ? factor.address(color.first_batch, 0, 0) : nullptr;
  if (first || factor.constant != 1)
    ScaleEntries<Number>{stored, begin, end, factor.constant, first}.run();
}

template void scale_entries(const PackView<double>&, const Color<double>&, int, int,
                            const TangentPart<double>&);
template void scale_entries(const PackView<float>&, const Color<float>&, int, int,
                            const TangentPart<float>&);

}  // namespace sumac::detail
