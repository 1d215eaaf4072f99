// Values and gradients at points, and norms of components, against closed forms.

#include <random>

#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/fields/point_evaluator.h"
#include "support/host_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// Points in the unit square or cube, which differ from rank to rank.
template <int dim>
std::vector<Point<dim>> scattered_points(int count) {
  std::mt19937 engine(mpi::rank(MPI_COMM_WORLD));
  std::vector<Point<dim>> points(count);
  for (Point<dim>& x : points)
    for (double& coordinate : x.entries) coordinate = std::uniform_real_distribution<>()(engine);
  return points;
}

/// The identity, which a space of the mapping's degree holds exactly, at some of this rank's nodes.
/// Those lie on vertices, edges and faces, and inside the cells.
template <int dim>
void check_identity(const Mesh<dim>& mesh, double tolerance) {
  const FunctionSpace<dim> space(mesh, 3, dim);
  Vector<double> u(space.index_map());
  interpolate(
      space, [](const Point<dim>& x) { return x; }, u);
  const auto nodes = detail::owned_node_coordinates(*FunctionSpace<dim>(mesh, 4).arrays());
  std::vector<Point<dim>> points;
  for (std::size_t i = 0; i < nodes.size(); i += dim * (1 + nodes.size() / 1000))
    points.push_back(detail::point_at<dim>(&nodes[i]));

  const PointEvaluator<dim> evaluator(mesh, points);
  const PointValues<dim> at = evaluator.evaluate(space, u);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const PointLocation<dim>& location = evaluator.locations()[i];
    ASSERT_TRUE(location.is_found);
    for (int c = 0; c < dim; ++c) {
      ASSERT_NEAR(at.value(i, c), points[i][c], tolerance * location.cell_diameter);
      ASSERT_LT(norm(at.gradient(i, c) - diagonal_matrix<dim>(1.0)[c]), 10 * tolerance);
    }
  }
}

TEST(Points, AreFoundInCellsOfAnyShape) {
  for_each_ladder_mesh([](const auto& mesh, const std::string& name) {
    if (name.find("periodic") == std::string::npos)
      check_identity(mesh, name == "far_away" ? 1e-8 : 1e-11);
  });
  auto triangles = simplex_box<2>(3);
  auto tetrahedra = simplex_box<3>(2);
  const auto bend = [](auto x) {
    x[0] += 0.2 * std::sin(3 * x[1]);
    return x;
  };
  triangles.transform(bend, 3);
  tetrahedra.transform(bend, 2);
  check_identity(triangles, 1e-11);
  check_identity(tetrahedra, 1e-11);
}

template <class Number, int dim>
void check_powers(const PointEvaluator<dim>& evaluator, const std::vector<Point<dim>>& points,
                  const FunctionSpace<dim>& space, double tolerance) {
  const int degree = space.degree();
  const auto base = [](const Point<dim>& x) { return (1 + x[0] - 2 * x[dim - 1]) / 2; };
  Vector<Number> u(space.index_map());
  interpolate(
      space, [&](const Point<dim>& x) { return std::pow(base(x), degree); }, u);
  // Hanging entries follow their masters, whatever the vector holds.
  std::vector<Number> entries = u.copy_to_host();
  for (const LocalIndex node : space.arrays()->constraints.nodes)
    if (node < entries.size()) entries[node] = 99;
  u.copy_from_host(entries);

  const PointValues<dim> at = evaluator.evaluate(space, u);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double slope = degree * std::pow(base(points[i]), degree - 1);
    ASSERT_NEAR(at.value(i), std::pow(base(points[i]), degree), tolerance);
    ASSERT_NEAR(at.gradient(i)[0], slope / 2, 100 * tolerance);
    ASSERT_NEAR(at.gradient(i)[dim - 1], -slope, 100 * tolerance);
  }
}

template <int dim>
void check_spaces_on(const Mesh<dim>& mesh) {
  const auto points = scattered_points<dim>(100 + 10 * mpi::rank(MPI_COMM_WORLD));
  const PointEvaluator<dim> evaluator(mesh, points);
  for (const int degree : {1, 2, mesh.has_simplices() ? 4 : 8})
    check_powers<double>(evaluator, points, FunctionSpace<dim>(mesh, degree), 1e-13);
  check_powers<float>(evaluator, points, FunctionSpace<dim>(mesh, 3), 1e-6);
}

TEST(Points, OneEvaluatorServesAllSpaces) {
  auto square = Mesh<2>::box({0, 0}, {1, 1}, {3, 3});
  auto cube = Mesh<3>::box({0, 0, 0}, {1, 1, 1}, {2, 2, 2});
  square.refine_where([](const Point<2>& x) { return x[0] < x[1]; });
  cube.refine_where([](const Point<3>& x) { return norm(x) < 0.5; });
  check_spaces_on(square);
  check_spaces_on(cube);
  check_spaces_on(simplex_box<2>(3));
  check_spaces_on(simplex_box<3>(2));
  // One cell leaves the other ranks without any.
  check_spaces_on(Mesh<2>::cube());
}

TEST(Points, FollowTheConstraintsOfASpaceFromDealII) {
  const FunctionSpace<2> space = hanging_space_from_dealii();
  Vector<double> u(space.index_map());
  interpolate(
      space,
      [](const Point<2>& /*x*/) {
        return Point<2>{1, 3};
      },
      u);
  const auto points = scattered_points<2>(100);
  const auto at = PointEvaluator<2>(space.mesh(), points).evaluate(space, u);
  for (std::size_t i = 0; i < points.size(); ++i) {
    ASSERT_NEAR(at.value(i, 0), 1, 1e-13);
    ASSERT_NEAR(at.value(i, 1), 3, 1e-13);
  }
}

TEST(Points, FollowAPeriodicSide) {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {4, 2}, {true, false});
  const FunctionSpace<2> space(mesh, 1);
  Vector<double> u(space.index_map());
  interpolate(
      space, [](const Point<2>& x) { return x[0] + x[1]; }, u);
  const auto at = PointEvaluator<2>(mesh, {{0, 0.3}, {1, 0.3}, {0.5, 0.3}}).evaluate(space, u);
  EXPECT_NEAR(at.value(0), at.value(1), 1e-14);
  EXPECT_NEAR(at.value(2), 0.8, 1e-14);
}

TEST(Points, OutsideHaveTheirDistanceAndNoValueUnlessAsked) {
  for (const auto& mesh : {Mesh<3>::box({0, 0, 0}, {1, 1, 1}, {4, 4, 4}), simplex_box<3>(2)}) {
    const FunctionSpace<3> space(mesh, 1);
    Vector<double> u(space.index_map());
    interpolate(
        space, [](const Point<3>& x) { return x[0] + 10 * x[1] + 100 * x[2]; }, u);
    const std::vector<Point<3>> points{{0.3, 1.2, 0.2}, {-0.3, 1.4, 0.7}, {0.3, 1 + 1e-9, 0.2}};
    const PointLocator<3> locator(mesh);
    const PointEvaluator<3> strict(locator, points);
    const auto& places = strict.locations();
    EXPECT_FALSE(places[0].is_found);
    EXPECT_NEAR(places[0].distance, 0.2, 1e-12);
    EXPECT_NEAR(places[1].distance, 0.5, 1e-12);
    EXPECT_LT(norm(places[1].nearest - Point<3>{0, 1, 0.7}), 1e-12);
    EXPECT_NEAR(places[1].cell_diameter, std::sqrt(3) / (mesh.has_simplices() ? 2 : 4), 1e-14);
    EXPECT_TRUE(places[2].is_found);
    EXPECT_EQ(places[2].distance, 0);

    const auto at = strict.evaluate(space, u);
    EXPECT_TRUE(std::isnan(at.value(0)) && std::isnan(at.gradient(1)[2]));
    EXPECT_NEAR(at.value(2), 30.3, 1e-11);
    const auto moved = PointEvaluator<3>(locator, points, Outside::nearest).evaluate(space, u);
    EXPECT_NEAR(moved.value(1), 80, 1e-11);
  }
}

TEST(Points, OutsideACurvedWallGoAlongItsNormal) {
  auto ball = Mesh<3>::ball();
  ball.refine(2);
  std::vector<Point<3>> points = scattered_points<3>(30);
  for (Point<3>& x : points) x = (1.01 + 3 * x[0] * x[1]) / norm(x) * x;
  const PointEvaluator<3> evaluator(ball, points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    EXPECT_NEAR(evaluator.locations()[i].distance, norm(points[i]) - 1, 1e-4);
    EXPECT_LT(norm(evaluator.locations()[i].nearest - points[i] / norm(points[i])), 1e-3);
  }
}

TEST(Points, GetTheSameCellOnAnyNumberOfRanks) {
  const auto make = [](MPI_Comm comm) {
    auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {3, 2}, {}, comm);
    mesh.refine_where([](const Point<2>& x) { return x[0] > x[1]; });
    return mesh;
  };
  // The points lie on vertices and faces, or are equally far from two cells.
  std::vector<Point<2>> points;
  for (int i = -2; i <= 14; ++i)
    for (int j = -1; j <= 9; ++j) points.push_back({i / 12.0, j / 8.0});
  const PointEvaluator<2> shared(make(MPI_COMM_WORLD), points);
  const PointEvaluator<2> alone(make(MPI_COMM_SELF), points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    EXPECT_EQ(norm(shared.locations()[i].cell_center - alone.locations()[i].cell_center), 0);
    EXPECT_EQ(shared.locations()[i].distance, alone.locations()[i].distance);
  }
  const PointEvaluator<2> middle(Mesh<2>::box({0, 0}, {1, 1}, {2, 2}), {{0.5, 0.5}});
  EXPECT_LT(norm(middle.locations()[0].cell_center - Point<2>{0.25, 0.25}), 1e-15);
}

TEST(Points, RefuseMisuseOnAllRanks) {
  Mesh<2> mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  const bool is_first = mpi::rank(MPI_COMM_WORLD) == 0;
  expect_input_error("must be finite", [&] {
    const PointEvaluator<2> bad(mesh, {{0.5, is_first ? NAN : 0.5}});
  });
  const PointEvaluator<2> evaluator(mesh, std::vector<Point<2>>(is_first ? 1 : 0));
  const FunctionSpace<2> space(mesh, 1);
  const auto at = evaluator.evaluate(space, Vector<double>(space.index_map()));
  EXPECT_THROW(at.value(1), UsageError);
  EXPECT_THROW(at.gradient(0, 1), UsageError);
  mesh.refine();
  const FunctionSpace<2> finer(mesh, 1);
  const Vector<double> u(finer.index_map());
  EXPECT_THAT(message_of<UsageError>([&] { evaluator.evaluate(finer, u); }),
              HasSubstr("another mesh"));
  EXPECT_THROW(evaluator.evaluate(space, u), UsageError);
}

/// x, 2 and 3 y, at a point in each lane.
struct RampsInLanes {
  SUMAC_FUNCTION Tensor<Simd<double>, 3> operator()(const Point<2, Simd<double>>& x) const {
    return {x[0], 2, 3 * x[1]};
  }
};

TEST(ComponentNorms, MeasureOnlyTheChosenComponents) {
  const FunctionSpace<2> space(Mesh<2>::box({0, 0}, {1, 1}, {3, 2}), 2, 3);
  Vector<double> u(space.index_map());
  interpolate(space, on_device(RampsInLanes()), u);
  EXPECT_NEAR(l2_norm(space, u, {1}), 2, 1e-14);
  EXPECT_NEAR(h1_seminorm(space, u, {2}), 3, 1e-13);
  const Norms outer = norms(space, u, {0, 2});
  EXPECT_THAT(outer.integrals,
              ::testing::Pointwise(::testing::DoubleNear(1e-14), std::vector{0.5, 1.5}));
  EXPECT_NEAR(outer.l2_norm, std::sqrt(10.0 / 3), 1e-14);
  EXPECT_NEAR(outer.h1_seminorm, std::sqrt(10), 1e-13);

  const auto last = [](const Point<2>& x) { return 3 * x[1] - 1; };
  const auto slope = [](const Point<2>& /*x*/) { return Point<2>{4, 3}; };
  const auto all_slopes = [](const Point<2>& /*x*/) {
    return Matrix<double, 3, 2>{{{9, 9}, {9, 9}, {0, 1}}};
  };
  EXPECT_NEAR(l2_error(space, u, last, {2}), 1, 1e-14);
  EXPECT_NEAR(l2_error(space, u, on_device(RampsInLanes()), {0, 2}), 0, 1e-14);
  EXPECT_NEAR(h1_seminorm_error(space, u, slope, {2}), 4, 1e-13);
  const Norms errors = error_norms(space, u, last, all_slopes, {2});
  EXPECT_NEAR(errors.integrals[0], 1, 1e-14);
  EXPECT_NEAR(errors.h1_seminorm, 2, 1e-13);

  EXPECT_THAT(message_of<UsageError>([&] { l2_norm(space, u, {3}); }), HasSubstr("no component 3"));
  EXPECT_THAT(message_of<UsageError>([&] { l2_norm(space, u, {1, 1}); }), HasSubstr("each once"));
  EXPECT_THAT(message_of<UsageError>([&] {
                l2_error(space, u, last, {0, 1});
              }),
              HasSubstr("Give 2"));
}

}  // namespace
}  // namespace sumac::testing
