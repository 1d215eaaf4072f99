#include "space_filling_curve.h"

#include <algorithm>

namespace sumac::detail {
namespace {

struct NumberedPoint {
  Point<3> x;
  std::uint32_t number;
};

void bisect(NumberedPoint* begin, NumberedPoint* end) {
  if (end - begin < 2) return;
  Point<3> lower = begin->x;
  Point<3> upper = begin->x;
  for (const NumberedPoint* point = begin; point != end; ++point)
    for (int d = 0; d < 3; ++d) {
      lower[d] = std::min(lower[d], point->x[d]);
      upper[d] = std::max(upper[d], point->x[d]);
    }
  // Of extents that differ by rounding only, the last is cut, so that x runs fastest.
  const Point<3> extent = upper - lower;
  int axis = 0;
  for (int d = 1; d < 3; ++d)
    if (extent[d] > (1 - 1e-6) * extent[axis]) axis = d;

  // Cutting just off the middle keeps the layers of a structured mesh whole.
  const double cut = lower[axis] + 0.5001 * extent[axis];
  NumberedPoint* middle =
      std::partition(begin, end, [&](const NumberedPoint& point) { return point.x[axis] < cut; });
  // A strongly graded mesh is cut at the median, which bounds the depth.
  if (16 * std::min(middle - begin, end - middle) < end - begin) {
    middle = begin + (end - begin) / 2;
    std::nth_element(begin, middle, end, [&](const NumberedPoint& a, const NumberedPoint& b) {
      return a.x[axis] < b.x[axis];
    });
  }
  bisect(begin, middle);
  bisect(middle, end);
}

}  // namespace

std::vector<std::uint32_t> order_along_curve(const std::vector<Point<3>>& points) {
  std::vector<NumberedPoint> numbered(points.size());
  for (std::uint32_t i = 0; i < points.size(); ++i) numbered[i] = {points[i], i};
  bisect(numbered.data(), numbered.data() + numbered.size());
  std::vector<std::uint32_t> order(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) order[i] = numbered[i].number;
  return order;
}

}  // namespace sumac::detail
