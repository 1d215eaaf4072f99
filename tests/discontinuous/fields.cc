// Interpolation, norms, points, projections and adaptivity on discontinuous spaces. What VTU files
// hold is checked with VTK's reader, in io/check_vtu.py.

#include "rough_fields.h"
#include "sumac/fields/adaptivity.h"
#include "sumac/fields/component_sums.h"
#include "sumac/fields/dirichlet_data.h"
#include "sumac/fields/norms.h"
#include "sumac/fields/point_evaluator.h"
#include "sumac/physics/nodal_average.h"
#include "sumac/problems/projection.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

/// The unit square in 4 x 4 cells, periodic in x. With `hangs`, those left of x = 1/2 are split.
Mesh<2> periodic_square(bool hangs) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {4, 4}, {true, false});
  if (hangs) mesh.refine_where([](const Point<2>& x) { return x[0] < 0.5; });
  return mesh;
}

double parabola(const Point<2>& x) { return 1 + x[1] * x[1]; }
double stepped_parabola(const Point<2>& x) { return (x[0] < 0.5 ? 1 : 3) * parabola(x); }

void set_stepped_parabola(const FunctionSpace<2>& space, Vector<double>& u) {
  interpolate(space, parabola, u);
  scale_cells(
      space, [](const Point<2>& corner) { return corner[0] < 0.49 ? 1 : 3; }, u);
}

TEST(DiscontinuousFields, NormsSumOverTheCells) {
  const auto space = discontinuous_space(periodic_square(true), 2);
  Vector<double> u(space.index_map());
  set_stepped_parabola(space, u);
  const Norms measured = norms(space, u);
  EXPECT_NEAR(measured.integrals[0], 8.0 / 3, 1e-14);
  EXPECT_NEAR(measured.l2_norm, std::sqrt(5 * 28.0 / 15), 1e-14);
  EXPECT_NEAR(measured.h1_seminorm, std::sqrt(5 * 4.0 / 3), 1e-13);
  EXPECT_LT(l2_error(space, u, stepped_parabola), 1e-14);
  interpolate(
      space, [](const Point<2>&) { return 1.0; }, u);
  EXPECT_EQ(component_sums(space, u)[0], 9 * space.mesh().n_cells());
}

TEST(DiscontinuousFields, InterpolationIsExactOnTurnedAndHangingCells) {
  const auto space = discontinuous_space(ladder_mesh<3>("hanging_rotated"), 2, 2);
  const auto exact = [](const Point<3>& x) { return Point<2>{x[0] * x[2], x[1] - x[2] * x[2]}; };
  Vector<double> u(space.index_map());
  interpolate(space, exact, u);
  EXPECT_LT(l2_error(space, u, exact), 1e-13);
}

TEST(DiscontinuousFields, DirichletValuesAreRefusedWithTheFix) {
  const auto space = discontinuous_space(periodic_square(false), 1);
  const MixedSpace<2> mixed(FunctionSpace<2>(space.mesh(), 1, dirichlet_everywhere()), space);
  Vector<double> u(space.index_map());
  DirichletData data;
  const auto expect_refusal = [](const std::function<void()>& action) {
    EXPECT_THAT(message_of<UsageError>(action), HasSubstr("weak_dirichlet"));
  };
  expect_refusal([&] { set_dirichlet_values(space, {}, parabola, u); });
  expect_refusal([&] { set_dirichlet_values(space, {"ymin"}, parabola, u); });
  expect_refusal([&] { set_dirichlet_values(space, u); });
  expect_refusal([&] { data.add(space, {}, 1.0); });
  expect_refusal([&] { data.add(mixed, 1, {}, 1.0); });
  EXPECT_NO_THROW(data.add(mixed, 0, {}, 1.0));
}

TEST(DiscontinuousFields, APointOnAFaceHasTheSideOfItsCell) {
  const auto mesh = periodic_square(true);
  // The discontinuous block is not the largest, so it is not stored last.
  const MixedSpace<2> space(discontinuous_space(mesh, 2), FunctionSpace<2>(mesh, 4));
  Vector<double> u(space.index_map());
  set_stepped_parabola(space.field(0), u.block(0));
  interpolate(space.field(1), parabola, u.block(1));
  const std::vector<Point<2>> points{{0.5 - 1e-9, 0.3}, {0.5 + 1e-9, 0.3}, {0.5, 0.3},
                                     {0.5, 0.75},       {0, 0.9},          {1, 0.9}};
  const PointEvaluator<2> probes(mesh, points);
  const PointValues<2> at = probes.evaluate(space, u);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double side = probes.locations()[i].cell_center[0];
    const double factor = (points[i][0] == 0.5 ? side : points[i][0]) < 0.5 ? 1 : 3;
    EXPECT_NEAR(at.value(i), factor * parabola(points[i]), 1e-13) << i;
    EXPECT_NEAR(at.gradient(i)[1], factor * 2 * points[i][1], 1e-12) << i;
    EXPECT_NEAR(at.value(i, 1), parabola(points[i]), 1e-13) << i;
  }
}

TEST(DiscontinuousFields, AProjectionKeepsAJumpAtAFace) {
  const auto space = discontinuous_space(periodic_square(true), 2);
  const MatrixFree<DiscontinuousElement<2, 2>> matrix_free(space);
  const auto data = matrix_free.tabulate(stepped_parabola);
  EXPECT_LT(l2_error(space, project(space, data), stepped_parabola), 1e-11);
  const FunctionSpace<2> continuous(space.mesh(), 2);
  EXPECT_NEAR(integral(continuous, project(continuous, data)), 8.0 / 3, 1e-11);
}

struct ValueItself {
  template <class U, class At>
  SUMAC_FUNCTION U operator()(const U& u, const At& /*at*/) const {
    return u;
  }
};

TEST(DiscontinuousFields, FunctionsGoToAContinuousSpaceAndBack) {
  const auto space = discontinuous_space(periodic_square(true), 2);
  const FunctionSpace<2> continuous(space.mesh(), 2);
  const auto value = quantity(ValueItself{});
  Vector<double> u(continuous.index_map());
  interpolate(continuous, parabola, u);
  Vector<double> cut = nodal_average(space, continuous, value, u);
  EXPECT_LT(l2_error(space, cut, parabola), 1e-10);

  set_stepped_parabola(space, cut);
  const MatrixFree<DiscontinuousElement<2, 2>> matrix_free(space);
  EXPECT_NEAR(integral(continuous, project(continuous, matrix_free, value, cut)), 8.0 / 3, 1e-11);
  const PointEvaluator<2> on_the_jump(space.mesh(), {{0.5, 0}});
  EXPECT_NEAR(
      on_the_jump.evaluate(continuous, nodal_average(continuous, space, value, cut)).value(0), 2,
      1e-9);
}

template <int dim>
std::vector<Mark> all_marked(const FunctionSpace<dim>& space, Mark mark) {
  return std::vector<Mark>(space.mesh().n_local_cells(), mark);
}

/// Children tile their parents on these meshes, whose maps are exact. Only "hanging" is affine.
template <int dim>
Mesh<dim> nested_mesh(const std::string& name) {
  if (name == "hanging") return ladder_mesh<dim>("hanging_periodic");
  const int degree = name == "curved" ? 2 : 1;
  auto mesh = ladder_mesh<dim>("hanging");
  mesh.transform(
      [degree](Point<dim> x) {
        x[1] *= 1 + 3 * std::pow(x[0], degree);
        x[0] += 0.1 * x[0] * std::pow(x[dim - 1] / 4, dim == 3 ? degree : 0);
        return x;
      },
      degree);
  return mesh;
}

template <int dim>
void check_adaptation(const std::string& name, int degree) {
  SCOPED_TRACE(name + " in " + std::to_string(dim) + "D");
  const auto space = discontinuous_space(nested_mesh<dim>(name), degree, 2);
  const Vector<double> original = rough_field(space);
  const Norms before = norms(space, original);

  Vector<double> u = original.clone();
  const auto fine = adapt(space, all_marked(space, Mark::refine), u);
  ASSERT_TRUE(fine.is_discontinuous());
  EXPECT_NEAR(integral(fine, u, 1), before.integrals[1], 1e-12);
  const auto restored = adapt(fine, all_marked(fine, Mark::coarsen), u);
  ASSERT_EQ(restored.n_dofs(), space.n_dofs());
  EXPECT_LT(max_difference(u.copy_to_host(), original.copy_to_host()), 1e-12);

  const Vector<double> rough = rough_field(fine);
  const Norms of_rough = norms(fine, rough);
  u = rough.clone();
  const auto merged = adapt(fine, all_marked(fine, Mark::coarsen), u);
  const Norms kept = norms(merged, u);
  for (const int c : {0, 1}) EXPECT_NEAR(kept.integrals[c], of_rough.integrals[c], 1e-12);

  // What an L2 projection loses is orthogonal to what it keeps.
  std::ignore = adapt(merged, all_marked(merged, Mark::refine), u);
  auto difference = u.copy_to_host();
  const auto rough_values = rough.copy_to_host();
  ASSERT_EQ(difference.size(), rough_values.size());
  for (std::size_t i = 0; i < difference.size(); ++i) difference[i] -= rough_values[i];
  Vector<double> lost(fine.index_map());
  lost.copy_from_host(difference);
  EXPECT_GT(l2_norm(fine, lost), 0.1);
  EXPECT_NEAR(std::hypot(kept.l2_norm, l2_norm(fine, lost)), of_rough.l2_norm, 1e-12);
}

TEST(DiscontinuousAdaptivity, RefinementIsExactAndCoarseningProjects) {
  for (const char* name : {"hanging", "multilinear", "curved"}) {
    check_adaptation<2>(name, 3);
    check_adaptation<3>(name, 1);
  }
  check_adaptation<2>("curved", 8);
}

TEST(DiscontinuousAdaptivity, AConstantSurvivesWhereCellsChangeTheirShape) {
  auto space = discontinuous_space(Mesh<2>::ball({}, 1, 2), 2);
  Vector<float> u(space.index_map());
  interpolate(
      space, [](const Point<2>&) { return 1.25; }, u);
  for (const Mark mark : {Mark::refine, Mark::coarsen}) {
    space = adapt(space, all_marked(space, mark), u);
    EXPECT_THAT(u.copy_to_host(), ::testing::Each(1.25));
  }
}

TEST(DiscontinuousAdaptivity, EachFieldKeepsItsKind) {
  const auto mesh = periodic_square(true);
  MixedSpace<2> space(FunctionSpace<2>(mesh, 2), discontinuous_space(mesh, 1, 2));
  Vector<double> u(space.index_map());
  interpolate(space.field(0), parabola, u.block(0));
  u.block(1).copy_from(rough_field(space.field(1)));
  const double before = integral(space.field(1), u.block(1));
  // The fine half is merged, and the coarse half split, so cells change their ranks.
  std::vector<Mark> marks(mesh.n_local_cells());
  for (std::size_t cell = 0; cell < marks.size(); ++cell)
    marks[cell] =
        detail::geometry_of(*mesh.arrays(), cell)[0] < 0.49 ? Mark::coarsen : Mark::refine;
  space = adapt(space, marks, u);
  EXPECT_EQ(space.mesh().n_cells(), mesh.n_cells());
  EXPECT_FALSE(space.field(0).is_discontinuous());
  EXPECT_TRUE(space.field(1).is_discontinuous());
  EXPECT_LT(l2_error(space.field(0), u.block(0), parabola), 1e-14);
  EXPECT_NEAR(integral(space.field(1), u.block(1)), before, 1e-13);
}

TEST(DiscontinuousAdaptivity, AMatrixFreeCarriesVectorsAndPointData) {
  MatrixFree<DiscontinuousElement<2, 2>> matrix_free(discontinuous_space(periodic_square(true), 2));
  auto u = matrix_free.create_vector();
  set_stepped_parabola(matrix_free.space(), u);
  auto data = matrix_free.tabulate([](const Point<2>&) { return 7.0; });
  matrix_free = adapt(matrix_free, all_marked(matrix_free.space(), Mark::coarsen), u, data);
  EXPECT_EQ(matrix_free.space().mesh().n_cells(), 16);
  EXPECT_LT(l2_error(matrix_free.space(), u, stepped_parabola), 1e-14);
  EXPECT_EQ(data.min(), 7);
}

TEST(DiscontinuousAdaptivity, KellysIndicatorSeesJumpsOfTheValues) {
  for (const bool hangs : {false, true}) {
    const auto space = discontinuous_space(periodic_square(hangs), 2);
    Vector<double> u(space.index_map());
    interpolate(
        space, [](const Point<2>&) { return 1.0; }, u);
    scale_cells(
        space, [](const Point<2>& corner) { return corner[0] < 0.49 ? 1 : 3; }, u);
    const auto indicators = kelly_indicator(space, u);
    const detail::MeshArrays& mesh = *space.arrays()->mesh;
    for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
      const double* corners = detail::geometry_of(mesh, cell);
      const auto is_at_jump = [](double x) { return std::abs(std::remainder(x, 0.5)) < 1e-9; };
      // A jump of 2 along a face gives p (p + 1) / 2 times its square, whatever the face's length.
      EXPECT_NEAR(indicators[cell],
                  is_at_jump(corners[0]) || is_at_jump(corners[2]) ? std::sqrt(12.0) : 0, 1e-12);
    }
  }
}

TEST(DiscontinuousAdaptivity, KellysIndicatorOfAContinuousFunctionIsTheUsualOne) {
  const auto mesh = ladder_mesh<3>("hanging_rotated");
  const FunctionSpace<3> continuous(mesh, 2);
  const auto space = discontinuous_space(mesh, 2);
  Vector<double> u(continuous.index_map());
  interpolate(
      continuous, [](const Point<3>& x) { return std::sin(2 * x[0] + x[1] + 3 * x[2]); }, u);
  const auto cut = nodal_average(space, continuous, quantity(ValueItself{}), u);
  EXPECT_LT(max_difference(kelly_indicator(space, cut), kelly_indicator(continuous, u)), 1e-8);
}

}  // namespace
}  // namespace sumac::testing
