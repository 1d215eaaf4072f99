#pragma once

#include "physics/checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {

inline constexpr int test_degree = SUMAC_TEST_DEGREE;

/// Meshes of a family that have cells of all its classes between them, and hanging nodes.
template <int dim>
std::vector<Mesh<dim>> varied_meshes(bool of_simplices) {
  if (!of_simplices)
    return {ladder_mesh<dim>("single_cell"), ladder_mesh<dim>("mixed"),
            ladder_mesh<dim>("hanging_curved")};
  auto curved = simplex_box<dim>(2);
  curved.transform(
      [](Point<dim> x) {
        x[0] += 0.1 * x[1] * x[1];
        return x;
      },
      2);
  return {simplex_box<dim>(3), curved};
}

/// Calls `check(named, any)` with both kinds of `MatrixFree` on each of those meshes.
template <class Element, class Check>
void on_varied_meshes(const Check& check) {
  constexpr int dim = Element::dim;
  for (const auto& mesh : varied_meshes<dim>(detail::is_simplex<Element>)) {
    const auto groups = mesh.boundary_names();
    const FunctionSpace<dim> space(mesh, Element::degree, Element::n_components,
                                   groups.empty() ? Dirichlet{} : dirichlet({groups.front()}));
    check(MatrixFree<Element>(space), MatrixFree<AnyElement<dim, Element::n_components>>(space));
  }
}

/// Compares the products with a random vector, and the diagonals.
template <class Number>
void expect_same(const Operator<Number>& actual, const Operator<double>& expected) {
  const auto src = noise(*expected.index_map());
  Vector<double> product(expected.index_map());
  expected.vmult(product, to_device<double>(expected.index_map(), src));
  expect_product_and_diagonal(actual, src, product.copy_to_host(),
                              expected.diagonal().copy_to_host());
}

/// A coefficient for the named element, which then needs only one compiled term for all.
template <class Function>
auto as_data(const Function& function) {
  return coefficient(function);
}
inline auto as_data(double number) { return coefficient(constant(number)); }

}  // namespace sumac::testing
