#include "sumac/base/mpi.h"
#include "sumac/fields/interpolate.h"
#include "sumac/physics/quantity.h"
#include "support/meshes.h"
#include "support/simplex_meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;

struct PositionQuantity {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    return at.point();
  }
};

/// The first coefficient times the time, plus the second.
struct RampQuantity {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    return at.coefficient(0) * at.time() + at.coefficient(1);
  }
};

struct SwappedEntries {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    return Tensor<typename At::Value, 2>{at.coefficient(0, 1), at.coefficient(0, 0)};
  }
};

struct GradientQuantity {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return grad_u;
  }
};

struct ValueTimesNormal {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    return outer(u, at.normal());
  }
};

using QuadraticSquare = Element<2, 2>;

/// Seven by three cells leave spare lanes.
MatrixFree<QuadraticSquare> strip_of_cells() {
  return MatrixFree<QuadraticSquare>(FunctionSpace<2>(Mesh<2>::box({0, 0}, {7, 3}, {7, 3}), 2));
}

TEST(Quantity, SeesTheTimeAndItsCoefficients) {
  const auto cells = strip_of_cells();
  const auto ramp = quantity(RampQuantity{}, 2, coefficient([](const auto& x) { return x[0]; }));
  EXPECT_NEAR(integral(cells, ramp, 5.0), 21 * (10 + 3.5), 1e-12);
  EXPECT_NEAR(integral(cells, ramp, cells.create_vector(), 5), 21 * (10 + 3.5), 1e-12);
  EXPECT_NEAR(integral(Boundary(cells, {"xmax"}), ramp, 1.0), 3 * (2 + 7), 1e-12);
}

TEST(Quantity, MayOverwriteItsCoefficient) {
  const auto cells = strip_of_cells();
  const auto data = cells.tabulate([](const auto&) { return Tensor<double, 2>{1, 2}; });
  evaluate(cells, quantity(SwappedEntries{}, data), data);
  EXPECT_EQ(data.min(0), 2);
  EXPECT_EQ(data.max(1), 1);
}

TEST(Quantity, RefusesAResultThatDoesNotFit) {
  const auto cells = strip_of_cells();
  const auto position = quantity(PositionQuantity{});
  EXPECT_THAT(message_of<UsageError>([&] { evaluate(cells, position, cells.create_point_data()); }),
              HasSubstr("create_point_data(2)"));
  EXPECT_THAT(message_of<UsageError>(
                  [&] { evaluate(Boundary(cells), position, cells.create_point_data(2)); }),
              HasSubstr("another MatrixFree or Boundary"));
  if (on_gpu) return;  // A GPU ends the program with the next message.
  EXPECT_THAT(message_of<UsageError>([&] { integral(cells, quantity(RampQuantity{}, 1)); }),
              HasSubstr("not given"));
}

TEST(PointDataOnHost, FollowsTheCellsOfTheMesh) {
  const FunctionSpace<2> space(ladder_mesh<2>("mixed"), 2);
  MatrixFreeOptions colored;
  colored.use_coloring = true;
  colored.classify_cells = false;
  const MatrixFree<QuadraticSquare> cells(space);
  const MatrixFree<QuadraticSquare> other_cells(space, colored);
  const auto check = [&](const auto& where, const auto& other) {
    const auto points = where.create_point_data(2);
    evaluate(where, quantity(PositionQuantity{}), points);
    const auto expected = other.tabulate([](const auto& x) { return x; }).copy_to_host();
    EXPECT_THAT(points.copy_to_host(),
                ::testing::Pointwise(::testing::DoubleNear(1e-13), expected));
    auto copy = where.create_point_data(2);
    copy.copy_from_host(expected);
    EXPECT_EQ(copy.copy_to_host(), expected);
    EXPECT_THROW(copy.copy_from_host({1}), UsageError);
  };
  check(cells, other_cells);
  check(Boundary(cells), Boundary(other_cells));

  // The middle point of each cell is the middle node of its mapping.
  const auto strip = strip_of_cells();
  const auto points = strip.tabulate([](const auto& x) { return x; }).copy_to_host();
  const auto& mesh = *strip.space().arrays()->mesh;
  ASSERT_EQ(points.size(), mesh.n_cells * 18);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
    for (int d = 0; d < 2; ++d)
      EXPECT_NEAR(points[cell * 18 + 8 + d],
                  (mesh.geometry_nodes[cell * 8 + d] + mesh.geometry_nodes[cell * 8 + 6 + d]) / 2,
                  1e-13);
}

TEST(PointDataExtremes, IgnoreSpareLanesAndKeepNaN) {
  const auto cells = strip_of_cells();
  auto data = cells.tabulate([](const auto& x) { return x; });
  const auto& domain = *cells.domain();
  const auto host =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), detail::flatten(data.values()));
  constexpr int width = Simd<double>::width;
  for (const auto& color : domain.colors)
    for (std::size_t i = color.n_cells; i < std::size_t{color.n_batches} * width; ++i)
      host(detail::pack_offset(9, 2, color.first_batch + i / width, 0, 0)).set(i % width, NAN);
  Kokkos::deep_copy(detail::flatten(data.values()), host);

  const double first_point = 0.5 - std::sqrt(0.15);
  EXPECT_NEAR(data.min(), first_point, 1e-14);
  EXPECT_NEAR(data.max(1), 3 - first_point, 1e-14);
  EXPECT_NEAR(integral(cells, quantity(SwappedEntries{}, data))[1], 21 * 3.5, 1e-12);
  EXPECT_THROW(data.max(2), UsageError);

  auto numbers = data.copy_to_host();
  if (mpi::rank(MPI_COMM_WORLD) == 0) numbers[1] = NAN;
  data.copy_from_host(numbers);
  EXPECT_TRUE(std::isnan(data.min(1)));
  EXPECT_TRUE(std::isnan(data.max(1)));
  EXPECT_FALSE(std::isnan(data.max(0)));
}

/// Checks gradients of a quadratic field, and the divergence theorem. The field is linear if the
/// cells are not affine, so that the space holds it.
template <class Element>
void expect_exact_gradients(const Mesh<Element::dim>& mesh, double curvature) {
  constexpr int dim = Element::dim;
  const FunctionSpace<dim> space(mesh, 2, dim, dirichlet({mesh.boundary_names().front()}));
  const MatrixFree<Element> cells(space);
  const Boundary faces(cells);
  Matrix<double, dim> slope;
  for (int i = 0; i < dim * dim; ++i) slope[i / dim][i % dim] = 1 + i * i;
  auto u = cells.create_vector();
  interpolate(
      space, [&](const Point<dim>& x) { return slope * x + curvature * x[0] * x; }, u);
  const auto exact = [&](const Point<dim>& x) {
    return slope + curvature * (diagonal_matrix<dim>(x[0]) + outer(x, Point<dim>{1}));
  };

  const auto check = [&](const auto& where) {
    const auto gradients = where.create_point_data(dim * dim);
    evaluate(where, quantity(GradientQuantity{}), gradients, u);
    EXPECT_THAT(
        gradients.copy_to_host(),
        ::testing::Pointwise(::testing::DoubleNear(1e-10), where.tabulate(exact).copy_to_host()));
  };
  check(cells);
  check(faces);
  const Matrix<double, dim> inside = integral(cells, quantity(GradientQuantity{}), u);
  EXPECT_GT(norm(inside), 1);
  EXPECT_LT(norm(inside - integral(faces, quantity(ValueTimesNormal{}), u)), 1e-11 * norm(inside));
}

TEST(Quantity, HasGradientsOnCellsAndFaces) {
  for (const char* name : {"sheared", "hanging"})
    expect_exact_gradients<Element<3, 2, 3>>(ladder_mesh<3>(name), 1);
  for (const char* name : {"trilinear", "rotated_faces", "hanging_curved"})
    expect_exact_gradients<Element<3, 2, 3>>(ladder_mesh<3>(name), 0);
  expect_exact_gradients<Element<2, 2, 2>>(ladder_mesh<2>("hanging_curved"), 0);
}

TEST(Quantity, HasGradientsOnSimplices) {
  expect_exact_gradients<SimplexElement<2, 2, 2>>(simplex_box<2>(3), 1);
  expect_exact_gradients<SimplexElement<3, 2, 3>>(simplex_box<3>(2), 1);
}

}  // namespace
}  // namespace sumac::testing
