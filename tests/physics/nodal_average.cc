// Quantities away from the quadrature points: nodal averages, and the estimate of locking.

#include "sumac/physics/nodal_average.h"

#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/fields/point_evaluator.h"
#include "sumac/physics/locking.h"
#include "support/host_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

template <int dim, class Function>
Vector<double> nodal_values_of(const FunctionSpace<dim>& space, const Function& function) {
  Vector<double> u(space.index_map());
  interpolate(space, function, u);
  return u;
}

/// u times its gradient, and an entry that uses all of `at` but the material.
struct CarriedAlong {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION Tensor<U, 3> operator()(const U& u, const Gradient& grad_u, const At& at) const {
    return {u * grad_u[0], u * grad_u[1],
            at.point()[1] * at.time() + at.coefficient(0, 1) * at.coefficient(1)};
  }
};

TEST(NodalAverage, ReproducesAContinuousQuantity) {
  for (const auto& mesh : {ladder_mesh<2>("hanging"), simplex_box<2>(2), Mesh<2>::cube()}) {
    const FunctionSpace<2> space(mesh, 2);
    const FunctionSpace<2> target(mesh, 3, 3);
    const auto u = nodal_values_of(space, [](const Point<2>& x) { return x[0] * x[1]; });
    double factor = 0;
    const auto carried = quantity(CarriedAlong(), Point<2>{5, 7}, std::cref(factor));
    factor = 2;
    const auto exact = [](const Point<2>& x) {
      return Point<3>{x[0] * x[1] * x[1], x[0] * x[0] * x[1], 3 * x[1] + 14};
    };
    EXPECT_LT(l2_error(target, nodal_average(target, space, carried, u, 3), exact), 1e-9);
  }
}

struct GradientOfField {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION Gradient operator()(const U& /*u*/, const Gradient& grad_u,
                                     const At& /*at*/) const {
    return grad_u;
  }
};

TEST(NodalAverage, GivesAMatrixByRowsAndRefusesOtherSizes) {
  const auto mesh = ladder_mesh<3>("trilinear");
  const FunctionSpace<3> space(mesh, 2, 2);
  const FunctionSpace<3> target(mesh, 1, 6);
  const Matrix<double, 2, 3> slopes{{{1, 2, 3}, {4, 5, 6}}};
  const auto u = nodal_values_of(space, [&](const Point<3>& x) { return slopes * x; });
  const auto gradient = quantity(GradientOfField());
  const auto average = nodal_average<2>(target, space, gradient, u);
  EXPECT_LT(l2_error(target, average, [&](const Point<3>& /*x*/) { return slopes; }), 1e-12);

  EXPECT_THAT(message_of<UsageError>([&] { nodal_average(target, space, gradient, u); }),
              HasSubstr("nodal_average<2>"));
  EXPECT_THAT(message_of<UsageError>([&] { nodal_average<2>(space, space, gradient, u); }),
              HasSubstr("6 entries"));
  const FunctionSpace<3> elsewhere(Mesh<3>::cube(), 1, 6);
  EXPECT_THAT(message_of<UsageError>([&] { nodal_average<2>(elsewhere, space, gradient, u); }),
              HasSubstr("same mesh"));
}

struct SideAndMaterial {
  template <class At>
  SUMAC_FUNCTION Tensor<Simd<double>, 2> operator()(const At& at) const {
    return {select(at.point()[0] < 0.5, 1, 3), at.material()};
  }
};

TEST(NodalAverage, LooksJustInsideEachCell) {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 3});
  const FunctionSpace<2> space(mesh, 1);
  const FunctionSpace<2> target(mesh, 2, 2);
  const auto average =
      nodal_average(target, space, quantity(SideAndMaterial()), Vector<double>(space.index_map()));
  const PointEvaluator<2> points(mesh, {{0.25, 0.4}, {0.5, 0.4}, {1, 1}});
  const auto at = points.evaluate(target, average);
  for (const int i : {0, 1, 2}) {
    EXPECT_NEAR(at.value(i, 0), 1 + i, 1e-14);
    EXPECT_NEAR(at.value(i, 1), points.locations()[i].material, 1e-14);
  }
}

struct GivenLame {
  template <class At>
  SUMAC_FUNCTION Tensor<Simd<double>, 2> operator()(const At& at) const {
    return {at.coefficient(0), at.coefficient(1)};
  }
};

TEST(Locking, IsTheShearOfABentCellAndAbsentFromAUniformStrain) {
  const auto lame = quantity(GivenLame(), 0.0, 1.0);
  const auto bent = [](const Point<2>& x) { return Point<2>{x[0] * x[1], -x[0] * x[0] / 2}; };
  const auto stretched = [](const Point<2>& x) { return Point<2>{x[0], 0}; };
  const auto turned = [](const Point<2>& x) { return Point<2>{-x[1], x[0]}; };
  // In the cell [-a, a] x [-1, 1], bending stores 2 mu y^2, and its false shear mu x^2.
  const auto cell = Mesh<2>::box({-2, -1}, {2, 1}, {1, 1});
  const FunctionSpace<2> linear(cell, 1, 2);
  const Locking of_cell = estimate_locking(linear, lame, nodal_values_of(linear, bent));
  EXPECT_NEAR(of_cell.false_shear, 4.0 / 6, 1e-13);
  EXPECT_NEAR(of_cell.false_pressure, 0, 1e-13);
  EXPECT_LT(estimate_locking(linear, lame, nodal_values_of(linear, turned)).relative_strain, 1e-14);
  const FunctionSpace<2> quadratic(cell, 2, 2);
  EXPECT_EQ(estimate_locking(quadratic, lame, nodal_values_of(quadratic, bent)).false_shear, 0);

  const FunctionSpace<2> triangles(simplex_box<2>(1), 1, 2);
  const Locking uniform = estimate_locking(triangles, lame, nodal_values_of(triangles, stretched));
  EXPECT_NEAR(uniform.in_jumps, 0, 1e-20);
  EXPECT_NEAR(uniform.relative_strain, std::sqrt(6), 1e-13);
  EXPECT_GT(estimate_locking(triangles, lame, nodal_values_of(triangles, bent)).in_jumps, 0.1);
  const FunctionSpace<2> scalar(cell, 1);
  EXPECT_THROW(estimate_locking(scalar, lame, Vector<double>(scalar.index_map())), UsageError);
}

}  // namespace
}  // namespace sumac::testing
