#pragma once

// The flows on which the solvers for saddle points are tested.

#include "coupled/spaces.h"
#include "physics/checks.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/flow.h"
#include "sumac/solvers/chebyshev.h"

namespace sumac::testing {

using ::testing::HasSubstr;
using Flow = MatrixFree<TaylorHood<2>>;

inline MixedSpace<2> flow_space(const Mesh<2>& mesh,
                                const Dirichlet& walls = dirichlet_everywhere()) {
  return {FunctionSpace<2>(mesh, 2, 2, walls), FunctionSpace<2>(mesh, 1)};
}

inline Mesh<2> square(int n) { return Mesh<2>::box({0, 0}, {1, 1}, {n, n}); }

/// Cells of so high a degree that the quadrature of the divergence is not exact.
inline Mesh<2> wavy_square() {
  auto mesh = ladder_mesh<2>("hanging");
  mesh.transform(
      [](const Point<2>& x) {
        return x + 0.04 * Point<2>{std::sin(5 * x[0] + 7 * x[1]), std::cos(8 * x[0] - 3 * x[1])};
      },
      6);
  return mesh;
}

inline double largest_difference(const Vector<double>& a, const Vector<double>& b) {
  auto difference = a.clone();
  difference.add(-1, b);
  return difference.max_norm() / b.max_norm();
}

/// Noise that is zero on constrained rows.
inline Vector<double> free_noise(const Operator<double>& A) {
  auto x = random_vector(A.index_map(), 0, 1);
  A.constraints().fill_constrained(x, 0);
  return x;
}

/// The right-hand side for a correction of `u`.
inline Vector<double> defect_of(const Operator<double>& A, const Vector<double>& u) {
  Vector<double> b(A.index_map());
  A.vmult_plain(b, u);
  b.scale(-1);
  return b;
}

/// Stokes' operator, and the parts of its preconditioners.
struct StokesBlocks {
  explicit StokesBlocks(const MixedSpace<2>& space) : flow(space) {}

  Flow flow;
  Operator<double> A{flow, stokes(1.0, ViscousStress::laplace)};
  Operator<double> viscous{flow.field<0>(), laplace(1.0)};
  Operator<double> pressure_mass{flow.field<1>(), mass(1.0)};
  Multigrid multigrid{flow.field<0>(), laplace(1.0)};
  Chebyshev<double> mass_inverse{pressure_mass, pressure_mass.diagonal()};
};

/// A velocity without divergence, whose interpolant has a net flux.
inline const auto swirl = [](const Point<2>& x) {
  return Point<2>{std::exp(x[0]) * std::cos(3 * x[1]), -std::exp(x[0]) * std::sin(3 * x[1]) / 3};
};

inline Vector<double> with_boundary_values(
    const Flow& flow, const std::function<Point<2>(const Point<2>&)>& velocity) {
  auto u = flow.create_vector();
  set_dirichlet_values(flow.space().field(0), {}, velocity, u.block(0));
  return u;
}

inline double mean_pressure(const Flow& flow, const Vector<double>& u) {
  return integral(flow.space().field(1), u.block(1)) / u.block(1).max_norm();
}

}  // namespace sumac::testing
