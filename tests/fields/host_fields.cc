#include "support/host_checks.h"

namespace sumac::testing {
namespace {

TEST(HostFields, IntegrateAPolynomialExactly) {
  const FunctionSpace<3> space(ladder_mesh<3>("hanging"), 2, 2);
  const auto u =
      interpolant(space, [](const double* x, int c) { return c == 0 ? x[0] * x[1] : x[2] * x[2]; });
  const auto result = integrate(*space.arrays(), u);
  EXPECT_NEAR(result.integral[0], 1.0 / 4, 1e-14);
  EXPECT_NEAR(result.integral[1], 1.0 / 3, 1e-14);
  EXPECT_NEAR(result.l2_norm, std::sqrt(1.0 / 9 + 1.0 / 5), 1e-14);
  EXPECT_NEAR(result.h1_seminorm, std::sqrt(2.0 / 3 + 4.0 / 3), 1e-13);
}

TEST(HostFields, InterpolationErrorsFallAtTheOptimalRates) {
  const auto value = [](const double* x, double* u) { *u = std::sin(x[0] + 2 * x[1]); };
  const auto gradient = [](const double* x, double* g) {
    g[0] = std::cos(x[0] + 2 * x[1]);
    g[1] = 2 * g[0];
  };
  auto mesh = ladder_mesh<2>("hanging_curved");
  const auto errors = [&] {
    mesh.refine();
    const FunctionSpace<2> space(mesh, 3);
    const auto u =
        interpolant(space, [&](const double* x, int) { return std::sin(x[0] + 2 * x[1]); });
    return integrate(*space.arrays(), u, value, gradient);
  };
  errors();
  const auto coarse = errors();
  const auto fine = errors();
  EXPECT_NEAR(std::log2(coarse.l2_norm / fine.l2_norm), 4, 0.15);
  EXPECT_NEAR(std::log2(coarse.h1_seminorm / fine.h1_seminorm), 3, 0.15);
}

TEST(HostFields, FindTheDirichletDofsOfAGroup) {
  const FunctionSpace<3> space(Mesh<3>::box({}, {1, 1, 1}, {3, 2, 2}), 2, 2,
                               dirichlet({"xmin", "ymax"}, {1}));
  const auto x = owned_node_coordinates(*space.arrays());
  const auto on_top = owned_dirichlet_dofs(*space.arrays(), {"ymax"});
  EXPECT_EQ(global_count(on_top.size()), 35);
  for (const LocalIndex dof : on_top) EXPECT_EQ(x[dof / 2 * 3 + 1] * (dof % 2), 1);
  EXPECT_EQ(global_count(owned_dirichlet_dofs(*space.arrays()).size()), 35 + 25 - 5);
  EXPECT_EQ(global_count(owned_dirichlet_dofs(*space.arrays(), {"xmax"}).size()), 5);
  expect_input_error("xmin", [&] { owned_dirichlet_dofs(*space.arrays(), {"top"}); });
}

TEST(HostFields, RefuseTooFewValues) {
  const FunctionSpace<2> space(Mesh<2>::cube(), 1);
  EXPECT_THAT(message_of<UsageError>([&] {
                integrate(*space.arrays(), {1, 2});
              }),
              HasSubstr("Got 2 values"));
  EXPECT_THAT(message_of<UsageError>([&] {
                to_local_values(*space.arrays(), {1, 2});
              }),
              HasSubstr("Got 2 values"));
}

}  // namespace
}  // namespace sumac::testing
