#pragma once

// Three laws, each with the kernels that its Jacobian would take if it were derived on paper:
// `Store` keeps what varies from point to point, and `Apply` reads it.

#include "sumac/matrix_free/fe_evaluation.h"

namespace sumac::bench {

/// -div(grad u) + 2 u^2
struct NonlinearPoisson {
  static constexpr int n_components = 1;
  static constexpr int n_stored = 1;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return grad_u;
  }
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& /*at*/) const {
    return -2 * u * u;
  }

  struct Store {
    template <class Cell, class Source, class Stored>
    SUMAC_FUNCTION void operator()(const Cell& cell, Source u, Stored stored) const {
      FEEvaluation phi(cell);
      phi.read_dof_values_plain(u);
      phi.evaluate(values);
      cell.for_each_q_point([&](auto q) { stored.set(q, 0, 4 * phi.get_value(q)); });
    }
  };

  struct Apply {
    template <class Cell, class Source, class Target, class Stored>
    SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Stored stored) const {
      FEEvaluation phi(cell);
      phi.read_dof_values(src);
      phi.evaluate(values | gradients);
      cell.for_each_q_point([&](auto q) {
        phi.submit_gradient(phi.get_gradient(q), q);
        phi.submit_value(stored(q) * phi.get_value(q), q);
      });
      phi.integrate(values | gradients);
      phi.distribute_local_to_global(dst);
    }
  };
};

/// P = mu (F - G) + lambda log(det F) G, with G = F^-T. Its derivative along H is
/// mu H + lambda (G : H) G + c G H^T G, with c = mu - lambda log(det F).
struct NeoHookean {
  static constexpr int n_components = 3;
  static constexpr int n_stored = 10;
  static constexpr double lambda = 6;
  static constexpr double mu = 4;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    const auto F = diagonal_matrix<3>(1.0) + grad_u;
    const auto G = transpose(inverse(F));
    return double{mu} * (F - G) + double{lambda} * log(determinant(F)) * G;
  }

  struct Store {
    template <class Cell, class Source, class Stored>
    SUMAC_FUNCTION void operator()(const Cell& cell, Source u, Stored stored) const {
      FEEvaluation phi(cell);
      phi.read_dof_values_plain(u);
      phi.evaluate(gradients);
      cell.for_each_q_point([&](auto q) {
        const auto F = diagonal_matrix<3>(1.0) + phi.get_gradient(q);
        const auto G = transpose(inverse(F));
        for (int i = 0; i < 9; ++i) stored.set(q, i, G[i / 3][i % 3]);
        stored.set(q, 9, mu - lambda * log(determinant(F)));
      });
    }
  };

  struct Apply {
    template <class Cell, class Source, class Target, class Stored>
    SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Stored stored) const {
      FEEvaluation phi(cell);
      phi.read_dof_values(src);
      phi.evaluate(gradients);
      cell.for_each_q_point([&](auto q) {
        Matrix<typename Cell::Value, 3> G;
        SUMAC_UNROLL
        for (int i = 0; i < 9; ++i) G[i / 3][i % 3] = stored(q, i);
        const auto H = phi.get_gradient(q);
        const auto GHt = G * transpose(H);
        auto factor = stored(q, 9) * GHt;
        for (int d = 0; d < 3; ++d) factor[d][d] += lambda * trace(GHt);
        phi.submit_gradient(double{mu} * H + factor * G, q);
      });
      phi.integrate(gradients);
      phi.distribute_local_to_global(dst);
    }
  };
};

/// -div(k grad u) + k w for a velocity u, with w = (grad u) u and k = sqrt(1 + c w . w). All four
/// blocks of its tangent are full, and the tangent has no symmetry. Along v, the changes are
/// dw = (grad v) u + (grad u) v and dk = c (w . dw) / k.
struct GeneralLaw {
  static constexpr int n_components = 3;
  /// u, grad u and 1 / k, from which the rest follows without a root or a division.
  static constexpr int n_stored = 13;
  /// The constant in k, large enough for k to vary at the benchmark's small state.
  static constexpr double c = 1e4;

  template <class W>
  static SUMAC_FUNCTION auto k_squared(const W& w) {
    return 1 + double{c} * dot(w, w);
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& /*at*/) const {
    return sqrt(k_squared(grad_u * u)) * grad_u;
  }
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& grad_u, const At& /*at*/) const {
    const auto w = grad_u * u;
    return -sqrt(k_squared(w)) * w;
  }

  struct Store {
    template <class Cell, class Source, class Stored>
    SUMAC_FUNCTION void operator()(const Cell& cell, Source state, Stored stored) const {
      FEEvaluation phi(cell);
      phi.read_dof_values_plain(state);
      phi.evaluate(values | gradients);
      cell.for_each_q_point([&](auto q) {
        const auto u = phi.get_value(q);
        const auto grad_u = phi.get_gradient(q);
        for (int i = 0; i < 3; ++i) stored.set(q, i, u[i]);
        for (int i = 0; i < 9; ++i) stored.set(q, 3 + i, grad_u[i / 3][i % 3]);
        stored.set(q, 12, 1 / sqrt(k_squared(grad_u * u)));
      });
    }
  };

  struct Apply {
    template <class Cell, class Source, class Target, class Stored>
    SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Stored stored) const {
      FEEvaluation phi(cell);
      phi.read_dof_values(src);
      phi.evaluate(values | gradients);
      cell.for_each_q_point([&](auto q) {
        Tensor<typename Cell::Value, 3> u;
        Matrix<typename Cell::Value, 3> grad_u;
        SUMAC_UNROLL
        for (int i = 0; i < 3; ++i) u[i] = stored(q, i);
        SUMAC_UNROLL
        for (int i = 0; i < 9; ++i) grad_u[i / 3][i % 3] = stored(q, 3 + i);
        const auto inverse_k = stored(q, 12);
        const auto w = grad_u * u;
        const auto k = k_squared(w) * inverse_k;

        const auto grad_v = phi.get_gradient(q);
        const auto dw = grad_v * u + grad_u * phi.get_value(q);
        const auto dk = double{c} * inverse_k * dot(w, dw);
        phi.submit_gradient(k * grad_v + dk * grad_u, q);
        phi.submit_value(k * dw + dk * w, q);
      });
      phi.integrate(values | gradients);
      phi.distribute_local_to_global(dst);
    }
  };
};

}  // namespace sumac::bench
