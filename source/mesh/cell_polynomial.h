#pragma once

#include <array>
#include <vector>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {

/// The map of an unrefined cell: a polynomial of degree 1 or 2 through equally spaced nodes.
struct CellPolynomial {
  int dim;
  int degree;
  /// As [(degree + 1)^dim][dim].
  const double* nodes;

  /// The value along one direction, from nodes that lie `stride` apart. A linear one is exact at
  /// both ends, and where the ends agree, so that the cells of a box stay exactly Cartesian.
  double along_line(const double* x, int stride, double t) const {
    if (degree == 1) return t == 1 ? x[stride] : x[0] + t * (x[stride] - x[0]);
    const double middle = x[stride];
    return middle + (2 * t - 1) * ((t - 1) * (x[0] - middle) + t * (x[2 * stride] - middle));
  }

  Point<3> operator()(const Point<3>& xi) const {
    Point<3> x{};
    sample({&xi[0], &xi[1], &xi[2]}, 1, x.entries);
    return x;
  }

  static constexpr int max_points_1d = 9;

  /// Writes the values on a tensor grid with `n` points to a side, as [point][dim].
  void sample(const std::array<const double*, 3>& points, int n, double* result) const {
    double partial[2][3 * max_points_1d * max_points_1d * 3];
    const double* in = nodes;
    int stride = dim;
    for (int d = 0; d < dim; ++d, stride *= n) {
      double* const first = d == dim - 1 ? result : partial[d];
      double* out = first;
      for (int slab = power(degree + 1, dim - 1 - d); slab > 0; --slab, in += (degree + 1) * stride)
        for (int q = 0; q < n; ++q)
          for (int k = 0; k < stride; ++k) *out++ = along_line(in + k, stride, points[d][q]);
      in = first;
    }
  }
};

}  // namespace sumac::detail
