// The kernels of source/fields against the host, on the ladder of meshes.

#include "sumac/fields/detail/nodes.h"
#include "sumac/fields/detail/reactions.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/operators/operator.h"
#include "support/host_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

template <int dim>
Vector<double> noisy_vector(const FunctionSpace<dim>& space) {
  Vector<double> u(space.index_map());
  u.copy_from_host(noise(space));
  return u;
}

template <int dim>
void check_integrals(const Mesh<dim>& mesh, int degree, int n_components) {
  const FunctionSpace<dim> space(mesh, degree, n_components);
  const auto& arrays = *space.arrays();
  const auto u = noisy_vector(space);
  const auto expected = detail::integrate(arrays, detail::local_values(arrays, u));
  const auto result = detail::integrate(arrays, detail::completed(arrays, u));
  EXPECT_NEAR(result.l2_norm, expected.l2_norm, 1e-12 * expected.l2_norm);
  EXPECT_NEAR(result.h1_seminorm, expected.h1_seminorm, 1e-12 * expected.h1_seminorm);
  for (int c = 0; c < n_components; ++c)
    EXPECT_NEAR(result.integral[c], expected.integral[c], 1e-13 * volume_of(mesh));
}

template <int dim>
void check_coordinates(const Mesh<dim>& mesh) {
  const FunctionSpace<dim> space(mesh, 3, 2);
  const auto expected = detail::owned_node_coordinates(*space.arrays());
  const double size = max_difference(expected, std::vector<double>(expected.size()));
  const detail::OwnedNodes nodes(*space.arrays());
  std::vector<LocalIndex> all(nodes.size());
  std::iota(all.begin(), all.end(), 0);
  EXPECT_LE(max_difference(detail::download(nodes.coordinates()), expected), 1e-15 * size);
  EXPECT_LE(max_difference(detail::download(nodes.coordinates(all)), expected), 1e-15 * size);
}

TEST(FieldKernels, IntegralsAndNodesMatchTheHost) {
  for_each_ladder_mesh([](const auto& mesh, const std::string& /*name*/) {
    check_integrals(mesh, 1, 1);
    check_integrals(mesh, 3, 2);
    check_coordinates(mesh);
  });
  check_integrals(ladder_mesh<3>("hanging_curved"), 8, 1);
  // One cell leaves the other ranks without any.
  check_integrals(Mesh<2>::cube(), 5, 4);
  check_coordinates(Mesh<3>::cube());
}

TEST(FieldKernels, StayAccurateOnSmallCellsFarFromTheOrigin) {
  constexpr double far = 1 << 20;
  constexpr double side = 1.0 / (1 << 10);
  const auto mesh = Mesh<3>::box({far, far, far}, {far + side, far + side, far + side}, {4, 4, 4});
  const FunctionSpace<3> space(mesh, 1);
  Vector<double> u(space.index_map());
  interpolate(
      space, [](const Point<3>& x) { return x[0] + 2 * x[1] - 2 * x[2]; }, u);
  EXPECT_NEAR(h1_seminorm(space, u) / std::pow(side, 1.5), 3, 1e-13);
}

template <class E>
void check_all_rows(const Mesh<2>& mesh) {
  const FunctionSpace<2> free(mesh, 2, 2);
  const FunctionSpace<2> held(mesh, 2, 2, dirichlet_everywhere({1}) + dirichlet({"xmin"}));
  const auto u = noisy_vector(free);
  Vector<double> expected(free.index_map());
  Operator(MatrixFree<E>(free), mass()).vmult_plain(expected, u);
  Vector<double> result(held.index_map());
  const Operator M(MatrixFree<E>(held), mass());
  detail::apply_to_all_rows(*M.terms()[0], result, u);
  EXPECT_LT(max_difference(result.copy_to_host(), expected.copy_to_host()), 1e-15);
  EXPECT_NEAR(detail::component_sums(*held.arrays(), result)[1], integral(free, u, 1), 1e-14);
}

TEST(FieldKernels, AllRowsAreThoseOfASpaceWithoutDirichletConditions) {
  check_all_rows<Element<2, 2, 2>>(ladder_mesh<2>("hanging"));
  auto triangles = simplex_box<2>(3);
  triangles.make_periodic("ymin", "ymax");
  check_all_rows<SimplexElement<2, 2, 2>>(triangles);
}

TEST(FieldKernels, ListsShareTheEntriesThatTheyHaveInCommon) {
  const FunctionSpace<2> space(Mesh<2>::box({0, 0}, {1, 1}, {2, 3}), 1, 2,
                               dirichlet_everywhere({1}));
  const auto& arrays = *space.arrays();
  Vector<double> ones(space.index_map());
  ones.fill(1);
  const auto sums = detail::component_sums(
      arrays, ones,
      {owned_dirichlet_dofs(arrays, {"xmin"}), owned_dirichlet_dofs(arrays, {"ymin"})});
  EXPECT_EQ(sums, (std::vector<std::vector<double>>{{0, 3.5}, {0, 2.5}}));
}

}  // namespace
}  // namespace sumac::testing
