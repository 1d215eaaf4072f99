#include "sumac/problems/projection.h"

#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "support/meshes.h"
#include "support/simplex_meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

struct SlopeOfField {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    return at.time() * grad_u;
  }
};

struct Travel {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    return at.time() * at.point();
  }
};

/// The error of a projection, tested with one and with the projection itself.
struct ErrorTimesField {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    return Tensor<U, 2>{u - at.coefficient(), (u - at.coefficient()) * u};
  }
};

/// The entries differ by 20 orders of magnitude, and each must be right.
template <class Element>
void expect_linear_functions_kept(const Mesh<Element::dim>& mesh) {
  constexpr int dim = Element::dim;
  const MatrixFree<Element> cells(FunctionSpace<dim>(mesh, Element::degree));
  const auto function = [](const Point<dim>& x) {
    return Point<3>{1e10 * (2 + x[0]), 1e-10 * (1 - 3 * x[dim - 1]), 0};
  };
  const FunctionSpace<dim> target(mesh, Element::degree, 3, dirichlet_everywhere());
  const auto field = project(target, cells.tabulate(function)).copy_to_host();
  Vector<double> interpolant(target.index_map());
  interpolate(target, function, interpolant);
  const auto expected = interpolant.copy_to_host();
  const double sizes[] = {1e10, 1e-10, 0};
  for (std::size_t i = 0; i < field.size(); ++i)
    EXPECT_NEAR(field[i], expected[i], 1e-9 * sizes[i % 3]);
}

TEST(Projection, KeepsFunctionsOfTheTarget) {
  for (const char* name : {"single_cell", "rotated_faces", "hanging_curved"}) {
    expect_linear_functions_kept<Element<2, 2>>(ladder_mesh<2>(name));
    expect_linear_functions_kept<Element<3, 2>>(ladder_mesh<3>(name));
  }
  expect_linear_functions_kept<SimplexElement<2, 3>>(simplex_box<2>(3));
  expect_linear_functions_kept<SimplexElement<3, 2>>(simplex_box<3>(2));
}

TEST(Projection, LeavesAnErrorThatIsOrthogonalToTheTarget) {
  for (const char* name : {"mixed", "hanging_periodic"}) {
    const FunctionSpace<2> space(ladder_mesh<2>(name), 2);
    const MatrixFree<Element<2, 2>> cells(space);
    const auto data =
        cells.tabulate([](const auto& x) { return std::sin(9 * x[0]) + (x[1] > 0.4); });
    const auto errors = integral(cells, quantity(ErrorTimesField{}, data), project(space, data));
    EXPECT_LT(norm(errors), 1e-10);
  }
}

TEST(Projection, TakesAGradientToALowerDegree) {
  const auto mesh = ladder_mesh<2>("hanging");
  const MatrixFree<Element<2, 2>> cells(FunctionSpace<2>(mesh, 2));
  auto u = cells.create_vector();
  interpolate(
      cells.space(), [](const Point<2>& x) { return x[0] * (x[0] + x[1]); }, u);
  const FunctionSpace<2> target(mesh, 1, 2);
  const auto exact = [](const Point<2>& x) { return 3 * Point<2>{2 * x[0] + x[1], x[0]}; };
  EXPECT_LT(l2_error(target, project(target, cells, quantity(SlopeOfField{}), u, 3), exact), 1e-10);
  const auto tripled = [](const Point<2>& x) { return 3 * x; };
  EXPECT_LT(l2_error(target, project(target, cells, quantity(Travel{}), 3), tripled), 1e-10);
}

TEST(Projection, RefusesWhatItCannotProject) {
  const auto mesh = ladder_mesh<2>("cube");
  const FunctionSpace<2> space(mesh, 2);
  const MatrixFree<Element<2, 2>> cells(space);
  const auto expect_refusal = [](const auto& target, const auto& data, const char* reason) {
    EXPECT_THAT(message_of<Error>([&] { project(target, data); }), ::testing::HasSubstr(reason));
  };
  auto data = cells.create_point_data();
  expect_refusal(space, cells.create_point_data(2), "needs 2");
  expect_refusal(FunctionSpace<2>(mesh, 3), data, "only degree 2");
  expect_refusal(FunctionSpace<2>(ladder_mesh<2>("sheared"), 2), data, "same mesh");
  expect_refusal(space, Boundary(cells).create_point_data(), "Boundary");
  data.copy_from_host(std::vector<double>(data.copy_to_host().size(), NAN));
  expect_refusal(space, data, "NaN");
}

}  // namespace
}  // namespace sumac::testing
