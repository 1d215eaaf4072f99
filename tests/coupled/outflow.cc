#include "sumac/physics/outflow.h"

#include "coupled/spaces.h"
#include "sumac/fields/interpolate.h"
#include "sumac/physics/flow.h"
#include "sumac/physics/residual.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// Turns about z, and in 3D about x too.
template <int dim>
Matrix<double, dim> channel_rotation() {
  if constexpr (dim == 2)
    return {{{0.8, -0.6}, {0.6, 0.8}}};
  else
    return Matrix<double, 3>{{{1, 0, 0}, {0, 0.28, -0.96}, {0, 0.96, 0.28}}} *
           Matrix<double, 3>{{{0.8, -0.6, 0}, {0.6, 0.8, 0}, {0, 0, 1}}};
}

/// A box that is turned, and whose cross section is a parallelogram. The flow leaves through xmax.
template <int dim>
MixedSpace<dim> turned_channel(Mesh<dim> mesh) {
  mesh.transform([](Point<dim> x) {
    x[1] = 0.7 * x[1] + (dim == 3 ? 0.3 * x[dim - 1] : 0);
    return channel_rotation<dim>() * x;
  });
  return {FunctionSpace<dim>(mesh, 2, dim, dirichlet_except({"xmax"})),
          FunctionSpace<dim>(mesh, 1)};
}

/// In the channel's frame, the velocity is `profile` along x, and the pressure falls to zero.
template <int dim, class Profile>
Vector<double> channel_flow(const MixedSpace<dim>& space, const Profile& profile, double drop) {
  const auto turn = channel_rotation<dim>();
  Vector<double> u(space.index_map());
  const auto velocity = [&](const Point<dim>& x) {
    return turn * Point<dim>{profile(transpose(turn) * x)};
  };
  const auto pressure = [&](const Point<dim>& x) { return drop * (1 - (transpose(turn) * x)[0]); };
  interpolate(space.field(0), velocity, u.block(0));
  interpolate(space.field(1), pressure, u.block(1));
  return u;
}

template <class Mixed, class... Terms>
double largest_residual(const MatrixFree<Mixed>& matrix_free, const Vector<double>& u,
                        const Terms&... terms) {
  auto r = matrix_free.create_vector();
  Residual(matrix_free, terms...).evaluate(r, u);
  return r.max_norm();
}

template <class Mixed, int dim = Mixed::dim>
void expect_parabola_to_leave(const Mesh<dim>& mesh) {
  const MatrixFree<Mixed> matrix_free(turned_channel(mesh));
  const auto& space = matrix_free.space();
  const auto parabola = [](const Point<dim>& x) {
    return x[1] * (1 - x[1]) + (dim == 3 ? x[dim - 1] * (2 - x[dim - 1]) : 0);
  };
  const auto u = channel_flow(space, parabola, 0.3 * 2 * (dim - 1));
  EXPECT_LE(largest_residual(matrix_free, u, stokes(0.3), outflow({"xmax"}, 0.3)), 1e-14);
  EXPECT_GE(largest_residual(matrix_free, u, stokes(0.3)), 1e-3);

  // With the viscosity 2 + y, the shear stress of u = y has the derivative 1.
  const auto viscosity = [](const Point<dim>& x) {
    return 2 + (transpose(channel_rotation<dim>()) * x)[1];
  };
  const auto shear = channel_flow(
      space, [](const Point<dim>& x) { return x[1]; }, -1);
  const auto form = stokes(coefficient(viscosity));
  EXPECT_LE(largest_residual(matrix_free, shear, form, outflow({"xmax"}, coefficient(viscosity))),
            1e-14);
  const auto data = Boundary(matrix_free, {"xmax"}).tabulate(viscosity);
  EXPECT_LE(largest_residual(matrix_free, shear, form, outflow({"xmax"}, data)), 1e-14);
  EXPECT_THROW(Operator(matrix_free, outflow({"xmin"}, data)), UsageError);
}

TEST(Outflow, LetsAParabolicProfileLeave) {
  auto square = Mesh<2>::box({0, 0}, {1, 1}, {3, 2});
  square.refine_where([](const Point<2>& x) { return x[0] > 0.7 && x[1] > 0.5; });
  expect_parabola_to_leave<TaylorHood<2>>(square);
  expect_parabola_to_leave<SimplexTaylorHood<3>>(simplex_box<3>(2));
}

// For a field without divergence, the two forms of the stress differ by this very face term.
TEST(Outflow, TurnsTheSymmetricStressIntoTheLaplacian) {
  const MatrixFree<TaylorHood<2>> matrix_free(turned_channel(Mesh<2>::box({0, 0}, {1, 1}, {2, 3})));
  auto u = matrix_free.create_vector();
  const auto swirl = [](const Point<2>& x) {
    return Point<2>{x[0] * x[0] + x[1] - 2 * x[0] * x[1], x[1] * x[1] - 2 * x[0] * x[1] + 3 * x[0]};
  };
  interpolate(matrix_free.space().field(0), swirl, u.block(0));
  EXPECT_LE(largest_residual(matrix_free, u, stokes(2.0), outflow({"xmax"}, 2.0),
                             stokes(-2.0, ViscousStress::laplace)),
            1e-13);
}

}  // namespace
}  // namespace sumac::testing
