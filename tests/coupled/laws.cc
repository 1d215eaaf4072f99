#include "coupled/spaces.h"
#include "physics/checks.h"
#include "sumac/fields/interpolate.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/flow.h"
#include "sumac/physics/quantity.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

struct FlowLaw {
  double density;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad, const At& /*at*/) const {
    const auto& grad_v = grad.template get<0>();
    return PerField{
        0.3 * (grad_v + transpose(grad_v)) - diagonal_matrix<At::dim>(u.template get<1>()),
        NoTerm()};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& grad, const At& /*at*/) const {
    const auto& [v, p] = u;
    const auto& [grad_v, grad_p] = grad;
    return PerField{-density * (grad_v * v), trace(grad_v)};
  }
};

/// Couples both fields on the boundary.
struct LeakyWall {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const {
    const auto& [v, p] = u;
    return PerField{(p * p) * at.normal(), sin(dot(v, at.normal()))};
  }
};

struct Work {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& u, const Gradient& grad, const At& /*at*/) const {
    const auto& [v, p] = u;
    const auto& [grad_v, grad_p] = grad;
    return p * trace(grad_v) + v[0] * grad_p[1];
  }
};

template <class Mixed>
const auto& storage_of(const Operator<double>& J) {
  return dynamic_cast<const detail::CoupledJacobianTerm<Cell<Mixed>>&>(*J.terms()[0]).storage();
}

void expect_same_product(const Operator<double>& A, const Operator<double>& B) {
  const auto x = random_vector(A.index_map(), 0, 1, 5);
  Vector<double> a(A.index_map());
  Vector<double> b(A.index_map());
  A.vmult(a, x);
  B.vmult(b, x);
  EXPECT_LE(relative_difference(a, b.copy_to_host(), x.copy_to_host()), tolerance<double>());
}

template <class Mixed>
void expect_law_equals_stock_term(const Mesh<Mixed::dim>& mesh) {
  const MatrixFree<Mixed> matrix_free(taylor_hood_space(mesh));
  const auto u = random_vector(matrix_free.space().index_map(), 0.2, 1);
  const auto law = physics(FlowLaw{1.5});
  const auto stock = navier_stokes(0.3, 1.5);
  auto r = matrix_free.create_vector();
  auto expected = matrix_free.create_vector();
  Residual(matrix_free, law).evaluate(r, u);
  Residual(matrix_free, stock).evaluate(expected, u);
  EXPECT_LE(relative_difference(r, expected.copy_to_host()), tolerance<double>());
  expect_same_product(Operator(matrix_free, jacobian(law, u)),
                      Operator(matrix_free, jacobian(stock, u)));
}

TEST(CoupledLaw, EqualsTheStockTermOfFlow) {
  for (const char* name : {"single_cell", "sheared", "hanging_curved", "hanging_periodic", "mixed"})
    expect_law_equals_stock_term<TaylorHood<2>>(ladder_mesh<2>(name));
  expect_law_equals_stock_term<SimplexTaylorHood<3>>(simplex_box<3>(2));
}

TEST(CoupledLaw, HasTheJacobianOfItsResidual) {
  const MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(ladder_mesh<2>("hanging_curved")));
  const auto u = random_vector(matrix_free.space().index_map(), 0.2, 1);
  const auto law = physics(FlowLaw{1.5});
  const auto wall = boundary_physics({}, LeakyWall());
  const auto pressure_alone = on_field<1>(robin({}, 2.0, 1.0));
  const auto friction = on_field<0>(mass(3.0));
  const Residual F(matrix_free, pressure_alone, law, wall, friction);
  const Operator J(matrix_free, jacobian(pressure_alone, u), jacobian(law, u), jacobian(wall, u),
                   friction);

  constexpr double h = 1e-6;
  const auto direction = random_vector(J.index_map(), 0, 1, 4);
  auto moved = u.clone();
  auto ahead = matrix_free.create_vector();
  auto behind = matrix_free.create_vector();
  moved.add(h, direction);
  F.evaluate(ahead, moved);
  moved.add(-2 * h, direction);
  F.evaluate(behind, moved);
  ahead.scale_and_add(0.5 / h, -0.5 / h, behind);
  J.vmult_plain(behind, direction);
  EXPECT_LE(relative_difference(behind, ahead.copy_to_host()), 1e-7);

  // Each entry of the diagonal is that of the product with a unit vector.
  const auto diagonal = J.diagonal().copy_to_host();
  const IndexMap& map = *J.index_map();
  for (GlobalIndex entry = 0; entry < map.n_global(); entry += 7) {
    std::vector<double> unit(map.n_owned());
    const auto local = static_cast<std::size_t>(entry - map.first_owned());
    if (local < unit.size()) unit[local] = 1;
    J.vmult(ahead, to_device<double>(J.index_map(), unit));
    if (local >= unit.size()) continue;
    EXPECT_NEAR(ahead.copy_to_host()[local], diagonal[local], 1e-12) << entry;
  }
}

TEST(CoupledLaw, StoresEachDistinctEntryOnceAndNoZeros) {
  const MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(ladder_mesh<2>("curved")));
  auto u = matrix_free.create_vector();
  Operator J(matrix_free, jacobian(physics(FlowLaw{1}), u));
  const auto& stored = storage_of<TaylorHood<2>>(J);
  const bool has_cells = matrix_free.n_colors() > 0;
  // At rest there are the viscosity, its double, and the -1 of the pressure.
  EXPECT_EQ(stored.per_cell().n_slots, has_cells ? 3 : 0);
  EXPECT_EQ(stored.per_point().n_slots, 0);

  u.copy_from(random_vector(u.index_map(), 0.2, 1));
  J.update();
  EXPECT_EQ(stored.per_cell().n_slots, has_cells ? 3 : 0);
  EXPECT_EQ(stored.per_point().n_slots, has_cells ? 2 + 4 : 0) << "the velocity and its gradient";
  expect_same_product(J, Operator(matrix_free, jacobian(navier_stokes(0.3), u)));
}

TEST(CoupledQuantity, SeesAllFieldsOnCellsAndFaces) {
  const auto space = taylor_hood_space(ladder_mesh<2>("hanging"));
  const MatrixFree<TaylorHood<2>> matrix_free(space);
  auto u = matrix_free.create_vector();
  interpolate(
      space.field(0),
      [](const Point<2>& x) {
        return Point<2>{x[0] * x[0], 0};
      },
      u.block(0));
  interpolate(
      space.field(1), [](const Point<2>& x) { return 3 * x[1]; }, u.block(1));
  // The integrand is 6 x y + 3 x^2.
  EXPECT_NEAR(integral(matrix_free, quantity(Work()), u), 2.5, 1e-13);
  EXPECT_NEAR(integral(Boundary(matrix_free), quantity(Work()), u), 11, 1e-12);
}

}  // namespace
}  // namespace sumac::testing
