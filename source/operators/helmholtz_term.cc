#include "sumac/operators/detail/helmholtz_term.h"

#include <algorithm>
#include <numeric>

#include "../mesh/entity_nodes.h"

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

// The first cell that touches a vertex, edge or face numbers its nodes. For an entity on a cell's
// lower sides, that is mostly the neighbor beyond those sides.
std::vector<std::uint16_t> nodes_in_vector_order(int degree) {
  const EntityNodes element({CellFamily::hypercube, 3}, degree);
  const int n = degree + 1;
  const auto key = [&](int node) {
    return std::tuple(node % n == 0, node / n % n == 0, node / (n * n) == 0,
                      element.entity_of(node));
  };
  std::vector<std::uint16_t> nodes(element.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::stable_sort(nodes.begin(), nodes.end(), [&](int a, int b) { return key(a) < key(b); });
  return nodes;
}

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
