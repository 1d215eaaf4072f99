#include <algorithm>

#include "discretization/helpers.h"

namespace sumac::testing {
namespace {

/// Checks u . A u, with deal.II's matrix and constraints, against the norms of u with ours.
template <int dim>
void expect_same_energy(const FunctionSpace<dim>& space, double tolerance = 1e-11) {
  const Reference<dim> reference(space, space.degree() + 2);
  const auto u = noise(space);
  const auto norms = integrate(*space.arrays(), to_local_values(*space.arrays(), u));
  Form<dim> mass;
  Form<dim> laplace;
  mass.mass = laplace.diffusion = [](const Point<dim>&) { return 1; };
  for (const auto& [form, norm] : {std::pair(mass, norms.l2_norm), {laplace, norms.h1_seminorm}})
    EXPECT_NEAR(std::sqrt(global_dot(u, reference.apply(form, u))), norm, tolerance * norm);
}

TEST(FunctionSpace, AgreesWithDealiiOnTheLadder) {
  for_each_ladder_mesh([](const auto& mesh, const std::string& name) {
    for (int degree = 1; degree <= (name == "twisted_ring" ? 2 : 4); ++degree)
      expect_same_energy(FunctionSpace(mesh, degree), name == "far_away" ? 1e-8 : 1e-11);
  });
}

}  // namespace
}  // namespace sumac::testing
