#pragma once

// Compares coupled operators with deal.II's matrices.

#include "coupled/spaces.h"
#include "sumac/physics/flow.h"
#include "sumac/physics/jacobian.h"
#include "support/coupled_reference.h"

namespace sumac::testing {

template <class Number>
FieldEntries entries_of(const Vector<Number>& u) {
  FieldEntries entries;
  for (int i = 0; i < u.n_blocks(); ++i) {
    const auto owned = u.block(i).copy_to_host();
    entries.emplace_back(owned.begin(), owned.end());
  }
  return entries;
}

/// The vector at which the tests linearize.
inline Vector<double> random_state(const std::shared_ptr<const IndexMap>& map) {
  return to_device<double>(map, noise(*map, 7));
}

/// Checks both products and the diagonal. Each field counts by itself, as their scales differ.
template <class Number, int dim>
void expect_equal(const Operator<Number>& actual, const CoupledReference<dim>& reference,
                  const CoupledForm<dim>& form, double allowed = tolerance<Number>()) {
  const auto& map = actual.index_map();
  const auto src = to_device<Number>(map, noise(*map));
  auto product = to_device<Number>(map, noise(*map, 2));
  auto plain_product = product.clone();
  actual.vmult(product, src);
  actual.vmult_plain(plain_product, src);
  const auto diagonal = actual.diagonal();

  const FieldEntries given = entries_of(src);
  const CoupledResults expected = reference.evaluate(form, given, entries_of(random_state(map)));
  for (int i = 0; i < src.n_blocks(); ++i) {
    SCOPED_TRACE("field " + std::to_string(i));
    const std::vector<double> ones(given[i].size(), 1);
    EXPECT_LE(relative_difference(product.block(i), expected.product[i], given[i]), allowed);
    EXPECT_LE(relative_difference(plain_product.block(i), expected.plain_product[i]), allowed);
    EXPECT_LE(relative_difference(diagonal.block(i), expected.diagonal[i], ones), allowed);
  }
}

/// The form with the stress wavy (grad u + transposed grad u^T - dilatation div u I) - p I, and
/// with the convection's derivative.
struct FlowIntegrand {
  double transposed = 1;
  double dilatation = 0;
  double compressibility = 0;
  double density = 0;

  template <int dim>
  Jet<dim> operator()(const CoupledPoint<dim>& at, const Jet<dim>& u) const {
    const double mu = wavy(at.x);
    const double p = u.values[dim];
    double divergence = 0;
    for (int d = 0; d < dim; ++d) divergence += u.gradients[d][d];
    Jet<dim> v;
    for (int c = 0; c < dim; ++c) {
      for (int d = 0; d < dim; ++d) {
        v.gradients[c][d] = mu * (u.gradients[c][d] + transposed * u.gradients[d][c]);
        v.values[c] += density * (u.gradients[c][d] * at.state.values[d] +
                                  at.state.gradients[c][d] * u.values[d]);
      }
      v.gradients[c][c] -= p + dilatation * mu * divergence;
    }
    v.values[dim] = -divergence - compressibility * p;
    return v;
  }
};

template <class Mixed>
void expect_stokes_matrix(const MatrixFree<Mixed>& matrix_free,
                          const CoupledReference<Mixed::dim>& reference,
                          double allowed = tolerance<typename Mixed::Number>()) {
  SCOPED_TRACE("stokes");
  expect_equal(Operator(matrix_free, stokes(coefficient(wavy))), reference, {FlowIntegrand()},
               allowed);
}

template <class Mixed>
void expect_flow_matrices(const MatrixFree<Mixed>& matrix_free,
                          const CoupledReference<Mixed::dim>& reference,
                          double allowed = tolerance<double>()) {
  expect_stokes_matrix(matrix_free, reference, allowed);
  const auto expect = [&](const char* name, const auto& form, const FlowIntegrand& integrand) {
    SCOPED_TRACE(name);
    expect_equal(Operator(matrix_free, form), reference, {integrand}, allowed);
  };
  const auto mu = coefficient(wavy);
  const auto state = random_state(matrix_free.space().index_map());
  expect("Laplace's stress", stokes(mu, ViscousStress::laplace), {0});
  expect("mixed_elasticity", mixed_elasticity(mu, 0.3), {1, 2.0 / 3, 0.3});
  expect("navier_stokes", jacobian(navier_stokes(mu, 1.5), state), {1, 0, 0, 1.5});
}

}  // namespace sumac::testing
