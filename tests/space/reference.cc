#include "support/host_checks.h"

namespace sumac::testing {
namespace {

TEST(Reference, HasTheDiagonalOfItsOwnMatrix) {
  const FunctionSpace<2> space(ladder_mesh<2>("hanging_curved"), 2, 2, dirichlet({"xmin"}, {0}));
  const Reference<2> reference(space, 4, Points::gauss_lobatto);
  const auto coefficient = [](const Point<2>& x) { return 2 + x[0] - x[1]; };
  const Form<2> form{coefficient, coefficient, coefficient, coefficient, coefficient, {"ymax"}};
  const auto diagonal = reference.diagonal(form);
  for (GlobalIndex dof = 0; dof < space.n_dofs(); dof += 7) {
    std::vector<double> unit(diagonal.size());
    for (LocalIndex i = 0; i < unit.size(); ++i) unit[i] = space.index_map()->to_global(i) == dof;
    EXPECT_NEAR(global_dot(unit, reference.apply(form, unit)), global_dot(unit, diagonal), 1e-11);
  }
}

TEST(Reference, GivesTheElasticEnergyOfAUniformStrain) {
  const auto mesh = ladder_mesh<2>("curved");
  const FunctionSpace<2> space(mesh, 3, 2);
  auto u = interpolant(space,
                       [](const double* x, int c) { return c == 0 ? x[0] + 4 * x[1] : 2 * x[1]; });
  u.resize(space.index_map()->n_owned());
  Form<2> form;
  form.lambda = [](const Point<2>&) { return 5; };
  form.mu = [](const Point<2>&) { return 7; };
  EXPECT_NEAR(global_dot(u, Reference<2>(space, 4).apply(form, u)) / volume_of(mesh),
              5 * 9 + 2 * 7 * 13, 1e-9);
}

TEST(Reference, GivesInverseJacobiansByReferenceDirectionFirst) {
  auto mesh = Mesh<2>::cube();
  mesh.transform([](const Point<2>& x) { return Point<2>{2 * x[0] + x[1], x[1]}; });
  const auto values =
      Reference<2>(FunctionSpace<2>(mesh, 1), 2, Points::gauss_lobatto).cell_values();
  if (mesh.n_local_cells() == 0) return;
  const auto near = [](const std::vector<double>& expected) {
    return ::testing::Pointwise(::testing::DoubleNear(1e-14), expected);
  };
  EXPECT_THAT(values.q_points, near({0, 0, 2, 0, 1, 1, 3, 1}));
  EXPECT_THAT(std::vector(&values.inv_jacobians[0], &values.inv_jacobians[4]),
              near({0.5, -0.5, 0, 1}));
  EXPECT_THAT(values.JxW, near({0.5, 0.5, 0.5, 0.5}));
  EXPECT_THAT(values.dofs, ::testing::ElementsAre(3, 0, 2, 1));
}

}  // namespace
}  // namespace sumac::testing
