#pragma once

// Isotropic elasticity with small strain, for the host, for kernels and for laws.

#include "sumac/base/tensor.h"

namespace sumac {

/// Lame's first constant and the shear modulus, in this order. Unlike `lame`, it checks nothing.
template <class Modulus, class Ratio>
SUMAC_FUNCTION auto lame_constants(const Modulus& youngs_modulus, const Ratio& poisson_ratio) {
  auto mu = 0.5 * youngs_modulus / (1 + poisson_ratio);
  return Tensor<decltype(mu), 2>{2 * mu * poisson_ratio / (1 - 2 * poisson_ratio), mu};
}

/// The stress lambda tr(eps) I + 2 mu eps, where eps is the symmetric part of `gradient`.
template <class Lambda, class Mu, class T, int n>
SUMAC_FUNCTION auto hooke(const Lambda& lambda, const Mu& mu, const Matrix<T, n>& gradient) {
  auto stress = mu * (gradient + transpose(gradient));
  const auto pressure = lambda * trace(gradient);
  for (int d = 0; d < n; ++d) stress[d][d] += pressure;
  return stress;
}

}  // namespace sumac
