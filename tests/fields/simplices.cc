// Fields on triangles and tetrahedra, against closed forms.

#include "sumac/fields/adaptivity.h"
#include "sumac/fields/detail/nodes.h"
#include "sumac/fields/dirichlet_data.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "support/host_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// Calls `check(box, degree)` for all elements.
template <class Check>
void for_each_simplex_element(const Check& check) {
  for (int degree = 1; degree <= 4; ++degree) {
    SCOPED_TRACE("degree " + std::to_string(degree));
    check(simplex_box<2>(3), degree);
    check(simplex_box<3>(2), degree);
  }
}

/// The box with x stretched by 1 + y^(degree - 1), which cells of that degree follow exactly.
template <int dim>
Mesh<dim> flared(Mesh<dim> box, int degree) {
  box.transform(
      [=](Point<dim> x) {
        x[0] *= 1 + std::pow(x[1], degree - 1);
        return x;
      },
      degree);
  return box;
}

/// A power of the first and of the last coordinate.
template <int dim>
struct Powers {
  int degree;

  SUMAC_FUNCTION Point<2> operator()(const Point<dim>& x) const {
    return {std::pow(x[0], degree), 2 * std::pow(x[dim - 1], degree)};
  }
};

template <int dim, class Function>
Vector<double> interpolated(const FunctionSpace<dim>& space, const Function& function) {
  Vector<double> u(space.index_map());
  interpolate(space, function, u);
  return u;
}

template <int dim>
void check_exact_norms(const Mesh<dim>& box, int p) {
  const FunctionSpace<dim> space(box, p, 2);
  const auto u = interpolated(space, on_device(Powers<dim>{p}));
  EXPECT_NEAR(integral(space, u, 1), 2.0 / (p + 1), 1e-14);
  EXPECT_NEAR(l2_norm(space, u), std::sqrt(5.0 / (2 * p + 1)), 1e-14);
  EXPECT_NEAR(h1_seminorm(space, u), p * std::sqrt(5.0 / (2 * p - 1)), 1e-13);
  // The square of this error has the degree 2 p + 2.
  EXPECT_NEAR(l2_error(space, u, Powers<dim>{p + 1}),
              std::sqrt(5.0 / ((2 * p + 1) * (p + 1) * (2 * p + 3))), 1e-14);
  const auto gradient = [p](const Point<dim>& x) {
    Matrix<double, 2, dim> rows{};
    rows[0][0] = p * std::pow(x[0], p - 1);
    rows[1][dim - 1] = 2 * p * std::pow(x[dim - 1], p - 1);
    return rows;
  };
  EXPECT_LT(h1_seminorm_error(space, u, gradient), 1e-13);
}

TEST(SimplexFields, NormsOfAPolynomialAreExact) {
  for_each_simplex_element([](const auto& box, int degree) { check_exact_norms(box, degree); });
  // Two cells leave a third rank without any.
  check_exact_norms(simplex_box<2>(1), 2);
  // These cells fill several chunks.
  check_exact_norms(simplex_box<3>(5), 1);
}

template <int dim>
void check_curved(const Mesh<dim>& box, int degree) {
  // The flare leaves y alone, so y^degree is in the space.
  const FunctionSpace<dim> space(flared(box, 3), degree);
  const auto exact = [=](const Point<dim>& x) { return std::pow(x[1], degree); };
  const auto gradient = [=](const Point<dim>& x) {
    return Point<dim>{0, degree * std::pow(x[1], degree - 1)};
  };
  const auto u = interpolated(space, exact);
  EXPECT_NEAR(integral(space, u), 1.0 / (degree + 1) + 1.0 / (degree + 3), 1e-14);
  EXPECT_LT(l2_error(space, u, exact), 1e-14);
  EXPECT_LT(h1_seminorm_error(space, u, gradient), 1e-13);

  const auto& arrays = *space.arrays();
  const auto on_host = detail::owned_node_coordinates(arrays);
  const detail::OwnedNodes nodes(arrays);
  std::vector<LocalIndex> all(nodes.size());
  std::iota(all.begin(), all.end(), 0);
  EXPECT_LE(max_difference(detail::download(nodes.coordinates()), on_host), 1e-14);
  EXPECT_LE(max_difference(detail::download(nodes.coordinates(all)), on_host), 1e-14);
  EXPECT_NEAR(detail::integrate(arrays, detail::local_values(arrays, u)).h1_seminorm,
              h1_seminorm(space, u), 1e-13);
}

TEST(SimplexFields, FollowCurvedCellsOfAnotherDegree) {
  for_each_simplex_element([](const auto& box, int degree) { check_curved(box, degree); });
}

TEST(SimplexFields, InterpolationErrorsFallAtTheOptimalRate) {
  const auto wave = [](const Point<3>& x) { return std::sin(x[0] + 2 * x[1] - x[2]); };
  auto mesh = flared(simplex_box<3>(2), 2);
  const auto error = [&] {
    mesh.refine();
    const FunctionSpace<3> space(mesh, 2);
    return l2_error(space, interpolated(space, wave), wave);
  };
  const double coarse = error();
  EXPECT_NEAR(std::log2(coarse / error()), 3, 0.3);
}

TEST(SimplexFields, FillInPeriodicNodes) {
  auto mesh = simplex_box<3>(3);
  mesh.make_periodic("ymin", "ymax");
  const FunctionSpace<3> space(mesh, 4, 2);
  EXPECT_LT(l2_error(space, interpolated(space, Powers<3>{4}), Powers<3>{4}), 1e-14);
}

/// A function that is zero on the unit cube's boundary, and not finite beyond its faces.
struct Dome {
  SUMAC_FUNCTION double operator()(const Point<3>& x, double height = 1) const {
    for (int d = 0; d < 3; ++d) height *= std::sqrt(x[d] * (1 - x[d]));
    return height;
  }
};

TEST(SimplexFields, NodesLieExactlyOnFlatSides) {
  const FunctionSpace<3> space(simplex_box<3>(3), 3, dirichlet_everywhere());
  const auto expected = interpolated(space, Dome());
  Vector<double> u(space.index_map());
  u.fill(1);
  DirichletData data;
  data.add(space, {}, Dome());
  data.apply(2, u);
  const auto values = u.copy_to_host();
  const auto domed = expected.copy_to_host();
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_EQ(values[i], domed[i] == 0 ? 0 : 1);
  EXPECT_EQ(u.dot(u), 8 * 8 * 8);
}

template <int dim>
void check_uniform_transfer(const Mesh<dim>& box, int degree) {
  const FunctionSpace<dim> space(box, degree, 2);
  Vector<double> u(space.index_map());
  u.copy_from_host(noise(space));
  const double size = h1_seminorm(space, u);
  const auto fine = adapt(space, std::vector(box.n_local_cells(), Mark::refine), u);
  EXPECT_EQ(fine.mesh().n_cells(), box.n_cells() << dim);
  EXPECT_NEAR(h1_seminorm(fine, u), size, 1e-12 * size);
  const auto coarse = adapt(fine, std::vector(fine.mesh().n_local_cells(), Mark::coarsen), u);
  EXPECT_EQ(coarse.n_dofs(), space.n_dofs());
  EXPECT_LT(max_difference(u.copy_to_host(), noise(space)), 1e-13);
}

TEST(SimplexFields, SurviveAUniformRefinementAndItsUndoing) {
  for_each_simplex_element(
      [](const auto& box, int degree) { check_uniform_transfer(box, degree); });
}

TEST(SimplexFields, RefuseLocalRefinement) {
  const FunctionSpace<2> space(simplex_box<2>(3), 1);
  Vector<double> u(space.index_map());
  expect_input_error("Simplices::split", [&] { kelly_indicator(space, u); });
  std::vector<double> indicators(space.mesh().n_local_cells());
  if (!indicators.empty()) indicators[0] = 1;
  const auto marks = mark_cells(space.mesh(), indicators, 0.5);
  expect_input_error("Simplices::split", [&] { return adapt(space, marks, u); });
}

}  // namespace
}  // namespace sumac::testing
