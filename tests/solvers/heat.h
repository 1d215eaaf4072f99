#pragma once

// A heat problem with a known solution, and the schemes of first-order problems that step it.

#include <cmath>
#include <string>

#include "sumac/fields/interpolate.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/time_stepper.h"
#include "support/testing.h"

namespace sumac::testing {

using Gauss = Element<2, 2>;

/// The solution of all problems here. It lies in the space, so that the error is that in time.
struct Exact {
  template <class Number>
  SUMAC_FUNCTION Number operator()(const Point<2, Number>& x, Number t) const {
    return sin(2 * t + 1) * (1 + x[0] * x[0] + x[1]);
  }
};

inline constexpr double diffusivity = 0.01;

/// The source of the heat equation that `Exact` solves.
template <class Number>
SUMAC_FUNCTION Number heat_source(const Point<2, Number>& x, Number t) {
  return 2 * cos(2 * t + 1) * (1 + x[0] * x[0] + x[1]) - 2 * diffusivity * sin(2 * t + 1);
}

/// The heat equation with a cubic reaction, which vanishes on `Exact`.
struct Reaction {
  double strength;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return double{diffusivity} * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    const auto exact = Exact()(at.point(), at.time());
    return heat_source(at.point(), at.time()) + strength * (exact * exact * exact - u * u * u);
  }
};

inline Mesh<2> square(bool has_hanging_nodes) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {3, 2});
  if (has_hanging_nodes) mesh.refine_where([](const Point<2>& x) { return x[0] + x[1] < 0.6; });
  return mesh;
}

struct Space {
  explicit Space(bool has_hanging_nodes = false)
      : space(square(has_hanging_nodes), 2, dirichlet_everywhere()) {}

  Vector<double> exact(double time) const {
    Vector<double> u(space.index_map());
    interpolate(
        space, [&](const Point<2>& x) { return Exact()(x, time); }, u);
    return u;
  }

  FunctionSpace<2> space;
};

/// A problem with the reaction of `strength`.
template <class Element = Gauss>
struct Problem : Space {
  explicit Problem(double strength = 0.1, bool has_hanging_nodes = false)
      : Space(has_hanging_nodes),
        matrix_free(space),
        problem(WithJacobi(), matrix_free, physics(Reaction{strength})) {
    problem.dirichlet_values.add(space, {}, Exact());
  }

  double error(const Vector<double>& u, double time) const {
    auto difference = exact(time);
    difference.add(-1, u);
    matrix_free.distribute_constraints(difference);
    return difference.max_norm();
  }

  /// The error at t = 1.
  double error_of(TimeProblem& of, const TimeOptions& options) const {
    CG cg({1e-12});
    auto u = exact(0);
    const TimeResult result = TimeStepper(of, options, cg).advance(u, 1);
    EXPECT_EQ(result.failure, "");
    EXPECT_EQ(result.rejected_steps, 0);
    return error(u, 1);
  }

  double order_of(TimeProblem& of, TimeOptions options) const {
    options.step = 1. / 16;
    const double coarse = error_of(of, options);
    options.step /= 2;
    return std::log2(coarse / error_of(of, options));
  }

  MatrixFree<Element> matrix_free;
  TransientProblem problem;
};

using Heat = Problem<>;

struct SchemeAndOrder {
  const char* name;
  TimeScheme scheme;
  int order;
};

inline constexpr SchemeAndOrder schemes[] = {{"forward_euler", TimeScheme::forward_euler, 1},
                                             {"ssp_rk3", TimeScheme::ssp_rk3, 3},
                                             {"rk4", TimeScheme::rk4, 4},
                                             {"bogacki_shampine", TimeScheme::bogacki_shampine, 3},
                                             {"dormand_prince", TimeScheme::dormand_prince, 5},
                                             {"backward_euler", TimeScheme::backward_euler, 1},
                                             {"crank_nicolson", TimeScheme::crank_nicolson, 2},
                                             {"theta", TimeScheme::theta, 1},
                                             {"bdf2", TimeScheme::bdf2, 2},
                                             {"sdirk2", TimeScheme::sdirk2, 2},
                                             {"sdirk3", TimeScheme::sdirk3, 3}};

inline std::string scheme_name(const ::testing::TestParamInfo<SchemeAndOrder>& info) {
  return info.param.name;
}

}  // namespace sumac::testing
