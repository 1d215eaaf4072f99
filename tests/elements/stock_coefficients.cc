// Coefficients of stock forms that change, on both kinds of element.

#include "elements/comparison.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/elasticity.h"

namespace sumac::testing {
namespace {

/// `form(m)` is a stock form with the mass coefficient m.
template <class Named, class Either, class MakeForm>
void check_added_mass(const Named& named, const Either& either, const MakeForm& form) {
  double shift = 0;
  const auto capacity = either.tabulate(wavy);
  Operator uniform(either, detail::add_mass(form(detail::Absent()), std::cref(shift), 2));
  Operator varying(either, detail::add_mass(form(1), std::cref(shift), capacity));
  Operator both(either, detail::add_mass(form(capacity), std::cref(shift), coefficient(wavy)));
  for (const double value : {0.0, 3.0, 40.0, 0.0}) {
    shift = value;
    for (auto* A : {&uniform, &varying, &both}) A->update();
    const auto reference = [&](double number, double factor) {
      const auto sum = [=](const auto& x) { return number + factor * wavy(x); };
      return Operator(named, form(coefficient(sum)));
    };
    expect_same(uniform, reference(2 * shift, 0));
    expect_same(varying, reference(1, shift));
    expect_same(both, reference(0, 1 + shift));
  }
}

template <class Named, class Either>
void check_helmholtz(const Named& named, const Either& either) {
  double k = 1;
  double m = 0;
  Operator A(either, helmholtz(std::cref(k), std::cref(m)));
  for (const double value : {5.0, 0.0}) {
    k += 1;
    m = value;
    A.update();
    expect_same(A, Operator(named, helmholtz(as_data(k), as_data(m))));
  }
  check_added_mass(named, either, [](const auto& mass) { return helmholtz(2, mass); });
}

TEST(StockCoefficients, HelmholtzFollowsVariablesAndTakesAMass) {
  const auto check = [](const auto& named, const auto& any) {
    check_helmholtz(named, named);
    check_helmholtz(named, any);
  };
  on_varied_meshes<Element<2, test_degree>>(check);
  on_varied_meshes<SimplexElement<3, test_degree>>(check);
}

TEST(StockCoefficients, ElasticityTakesAMass) {
  on_varied_meshes<SimplexElement<2, test_degree, 2>>([](const auto& named, const auto& any) {
    const auto form = [](const auto& mass) { return elasticity(3, 2, mass); };
    check_added_mass(named, named, form);
    check_added_mass(named, any, form);
  });
}

TEST(StockCoefficients, ResidualsFollowAFieldOfAnotherSpace) {
  on_varied_meshes<Element<2, test_degree>>([](const auto& named, const auto& any) {
    const FunctionSpace<2> space(named.space().mesh(), 3);
    Vector<double> k(space.index_map());
    const auto c = coefficient(space, k);
    const Residual F(any, helmholtz(c, c), load(c), robin({}, c, c));
    k.copy_from(random_vector(space.index_map(), 2, 0.5));

    const auto u = random_vector(F.index_map(), 0, 1, 4);
    auto actual = any.create_vector();
    auto expected = any.create_vector();
    F.evaluate(actual, u);
    Residual(named, helmholtz(c, c), load(c), robin({}, c, c)).evaluate(expected, u);
    EXPECT_LE(relative_difference(actual, expected.copy_to_host()), tolerance<double>());
  });
}

TEST(StockCoefficients, MultigridLevelsFollowThem) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {3, 3});
  mesh.refine(2);
  const MatrixFree<AnyElement<2>> any(FunctionSpace<2>(mesh, test_degree, dirichlet({"xmin"})));
  MultigridOptions options;
  options.max_direct_dofs = 20;
  double k = 1;
  double shift = 0;
  const auto check = [&](const auto& form) {
    Multigrid updated(options, any, form);
    k *= 7;
    shift += 100;
    updated.update();
    const auto b = random_vector(any.space().index_map(), 0, 1);
    auto actual = any.create_vector();
    auto expected = any.create_vector();
    updated.vmult(actual, b);
    Multigrid(options, any, form).vmult(expected, b);
    // The smoothers estimate their ranges from different starts.
    EXPECT_LE(relative_difference(actual, expected.copy_to_host()), 0.02);
  };
  check(detail::add_mass(laplace(std::cref(k)), std::cref(shift), 2));
  check(detail::add_mass(laplace(std::cref(k)), std::cref(shift), any.tabulate(wavy)));
}

}  // namespace
}  // namespace sumac::testing
