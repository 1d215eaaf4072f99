#pragma once

// The solution that deal.II's step-104 manufactures for -Lap u + grad p = f and div u = 0. With
// s(a) = sin^2(pi a) and d(a) = sin(2 pi a), it has u_x = pi s(x) (s(z) d(y) - s(y) d(z)), and so
// on in a cycle, and p = cos(pi x) cos(pi y) cos(pi z).

#include "sumac/base/per_field.h"
#include "sumac/base/tensor.h"

namespace sumac::bench {

template <class Value>
class StokesSolution {
 public:
  SUMAC_FUNCTION explicit StokesSolution(const Tensor<Value, 3>& x) {
    for (int i = 0; i < 3; ++i) {
      sine_[i] = sin(M_PI * x[i]);
      cosine_[i] = cos(M_PI * x[i]);
    }
  }

  SUMAC_FUNCTION Value pressure() const { return cosine_[0] * cosine_[1] * cosine_[2]; }

  SUMAC_FUNCTION Tensor<Value, 3> velocity() const {
    Tensor<Value, 3> u;
    for (int i = 0; i < 3; ++i) u[i] = M_PI * (product(i, i + 2, i + 1) - product(i, i + 1, i + 2));
    return u;
  }

  SUMAC_FUNCTION Tensor<Value, 3> force() const {
    Tensor<Value, 3> f;
    for (int i = 0; i < 3; ++i)
      f[i] = M_PI * (laplacian(i, i + 1, i + 2) - laplacian(i, i + 2, i + 1) -
                     sine_[i] * cosine_[(i + 1) % 3] * cosine_[(i + 2) % 3]);
    return f;
  }

 private:
  SUMAC_FUNCTION Value s(int i) const { return sine_[i % 3] * sine_[i % 3]; }
  SUMAC_FUNCTION Value d(int i) const { return 2 * sine_[i % 3] * cosine_[i % 3]; }
  SUMAC_FUNCTION Value product(int i, int j, int k) const { return s(i) * s(j) * d(k); }

  /// The Laplacian of `product`, from s'' = 2 pi^2 (1 - 2 s) and d'' = -4 pi^2 d.
  SUMAC_FUNCTION Value laplacian(int i, int j, int k) const {
    return 2 * M_PI * M_PI * ((s(i) + s(j)) * d(k) - 6 * product(i, j, k));
  }

  Value sine_[3];
  Value cosine_[3];
};

struct StokesForce {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const Gradient& /*grad_u*/, const At& at) const {
    return StokesSolution(at.point()).force();
  }
};

/// The squared errors of the velocity and of the pressure at a point.
struct SquaredStokesErrors {
  template <class U, class At>
  SUMAC_FUNCTION auto operator()(const U& fields, const At& at) const {
    const auto& [u, p] = fields;
    const StokesSolution exact(at.point());
    const auto du = u - exact.velocity();
    const auto dp = p - exact.pressure();
    return Tensor<typename At::Value, 2>{dot(du, du), dp * dp};
  }
};

}  // namespace sumac::bench
