#pragma once

// What the tests of laws on discontinuous spaces share.

#include "physics/checks.h"

namespace sumac::testing::laws {

using ::testing::HasSubstr;
using Scalar = DiscontinuousElement<2, 2>;

/// div(b u^2 / 2) + decay u = 0, with the flux of Lax and Friedrichs. Coefficient 0 is the
/// direction b, which grows in time.
struct Burgers {
  double decay = 0;

  template <class At>
  static SUMAC_FUNCTION auto direction(const At& at) {
    return (1 + at.time()) *
           Tensor<typename At::Value, 2>{at.coefficient(0, 0), at.coefficient(0, 1)};
  }

  template <class U, class At>
  SUMAC_FUNCTION auto flux(const U& u, const At& at) const {
    return -0.5 * u * u * direction(at);
  }

  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& u, const At& /*at*/) const {
    return -decay * u;
  }

  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux(const U& u_inner, const U& u_outer, const At& at) const {
    const auto along = dot(direction(at), at.normal());
    const auto squares = u_inner * u_inner + u_outer * u_outer;
    return -0.25 * along * squares - 0.5 * abs(along) * sqrt(squares) * (u_inner - u_outer);
  }
};

inline const Tensor<double, 2> drift{1, -0.4};

inline Vector<double> residual_at(const Residual<double>& F, const Vector<double>& u,
                                  double time = 0) {
  Vector<double> r(F.index_map());
  F.evaluate(r, u, time);
  return r;
}

/// Compares `J` with central differences of `F`, and its diagonal with its columns.
inline void expect_jacobian(const Operator<double>& J, const Residual<double>& F,
                            const Vector<double>& u, double time = 0) {
  constexpr double h = 1e-6;
  const auto direction = random_vector(J.index_map(), 0, 1, 4);
  auto moved = u.clone();
  moved.add(h, direction);
  auto difference = residual_at(F, moved, time);
  moved.add(-2 * h, direction);
  difference.scale_and_add(0.5 / h, -0.5 / h, residual_at(F, moved, time));
  Vector<double> product(J.index_map());
  J.vmult_plain(product, direction);
  EXPECT_LE(relative_difference(product, difference.copy_to_host()), 1e-7);

  const auto diagonal = J.diagonal().copy_to_host();
  const int rank = mpi::rank(J.index_map()->communicator());
  for (int owner = 0; owner < mpi::size(J.index_map()->communicator()); ++owner)
    for (std::size_t step = 0; step < 8; ++step) {
      const bool is_mine = owner == rank && !diagonal.empty();
      const std::size_t i = is_mine ? step * 37 % diagonal.size() : 0;
      std::vector<double> unit(diagonal.size());
      if (is_mine) unit[i] = 1;
      J.vmult(product, to_device<double>(J.index_map(), unit));
      if (is_mine) {
        EXPECT_NEAR(product.copy_to_host()[i], diagonal[i], 1e-12);
      }
    }
}

/// The value times coefficient 0.
struct Weighted {
  template <class U, class At>
  SUMAC_FUNCTION U operator()(const U& u, const At& at) const {
    return at.coefficient() * u;
  }
};

}  // namespace sumac::testing::laws
