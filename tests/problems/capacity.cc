#include <cmath>

#include "sumac/base/log.h"
#include "sumac/fields/interpolate.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/time_stepper.h"
#include "support/testing.h"

namespace sumac {
namespace {

using ::testing::HasSubstr;
using testing::message_of;

using Scalar = MatrixFree<Element<2, 2>>;
using Collocated = MatrixFree<Element<2, 1, 1, 2, double, Quadrature::gauss_lobatto>>;
using Pair = MatrixFree<Element<2, 1, 2>>;

Mesh<2> plate(bool has_hanging_nodes = true) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 3}, {2, 3});
  if (has_hanging_nodes) mesh.refine_where([](const Point<2>& x) { return x[0] + x[1] < 1; });
  return mesh;
}

template <class Function>
Vector<double> field(const FunctionSpace<2>& space, const Function& function) {
  Vector<double> u(space.index_map());
  interpolate(space, function, u);
  return u;
}

double distance(const Vector<double>& u, Vector<double> expected) {
  expected.add(-1, u);
  return expected.max_norm();
}

/// The value that u = 1 has decayed to at t = 1. It must still be uniform.
double decayed(TimeProblem& problem, Vector<double> u, TimeScheme scheme) {
  u.fill(1);
  TimeStepper(problem, {scheme, 1. / 16}).advance(u, 1).require_success();
  const double value = u.max_norm();
  EXPECT_NEAR(u.l2_norm(), value * std::sqrt(u.size()), 1e-7);
  return value;
}

const auto varying = coefficient([](const Point<2>& x) { return 1 + 3 * x[0] * x[1]; });

TEST(Capacity, SlowsADecayInAnyPositionAndForm) {
  const Scalar matrix_free({plate(), 2});
  const auto fourfold =
      matrix_free.tabulate([](const Point<2>& x) { return 4 + 12 * x[0] * x[1]; });
  const auto k = matrix_free.tabulate(varying.function);
  TransientProblem number(WithJacobi(), matrix_free, capacity(4), mass());
  TransientProblem data(WithJacobi(), matrix_free, mass(k), capacity(fourfold), load(0.0));
  for (TransientProblem* problem : {&number, &data}) {
    EXPECT_EQ(problem->is_linear, problem == &number);
    for (const TimeScheme scheme : {TimeScheme::rk4, TimeScheme::crank_nicolson, TimeScheme::bdf2})
      EXPECT_NEAR(decayed(*problem, matrix_free.create_vector(), scheme), std::exp(-0.25), 2e-5);
  }
}

TEST(Capacity, KeepsACollocatedMassDiagonal) {
  const Collocated matrix_free({plate(false), 1});
  TransientProblem problem(WithJacobi(), matrix_free, mass(varying), capacity(varying));
  const Log log;
  EXPECT_NEAR(decayed(problem, matrix_free.create_vector(), TimeScheme::rk4), std::exp(-1), 1e-6);
  EXPECT_EQ(log.event("CG").count, 0);
}

/// A problem that tries to get a capacity of 4 by changing `mass` alone.
struct HeavierInOnePlace : TransientProblem {
  using TransientProblem::TransientProblem;

  void mass(Vector<double>& m, const Vector<double>& u) override {
    TransientProblem::mass(m, u);
    m.scale(4);
  }
};

TEST(Capacity, IsWhatTheStepperAsksForIfOnlyMassIsOverridden) {
  const auto expect_refusal = [](const auto& matrix_free, TimeScheme scheme, const char* member) {
    HeavierInOnePlace problem(WithJacobi(), matrix_free, mass(varying));
    auto u = matrix_free.create_vector();
    u.fill(1);
    TimeStepper stepper(problem, {scheme, 0.1});
    for (int call = 0; call < 2; ++call)
      EXPECT_THAT(message_of<UsageError>([&] { stepper.advance(u, 1).require_success(); }),
                  ::testing::AllOf(HasSubstr(member), HasSubstr("capacity(c)")));
  };
  const Scalar matrix_free({plate(), 2, dirichlet({"xmin"})});
  expect_refusal(matrix_free, TimeScheme::rk4, "mass_matrix()");
  expect_refusal(Collocated({plate(false), 1}), TimeScheme::forward_euler, "mass_matrix()");
}

TEST(Capacity, InMassAloneGivesAnImplicitSchemeTheRightValue) {
  const Scalar matrix_free({plate(), 2});
  HeavierInOnePlace problem(WithJacobi(), matrix_free, mass());
  auto u = matrix_free.create_vector();
  u.fill(1);
  TimeStepper stepper(problem, {TimeScheme::sdirk2, 0.1});
  // Newton's method may fail with a Jacobian that is so far off, but must not pass a wrong value.
  const TimeResult result = stepper.advance(u, 1);
  EXPECT_NEAR(u.max_norm(), std::exp(-result.time / 4), 1e-4);
  EXPECT_THAT(message_of<UsageError>([&] { problem.reaction({}, 1, u, u); }),
              HasSubstr("override"));
}

/// Sums the rows of M for explicit schemes.
struct Lumped : TransientProblem {
  explicit Lumped(const Scalar& matrix_free)
      : TransientProblem(WithJacobi(), matrix_free, sumac::mass()),
        inverse(load_vector(matrix_free, load(1.0))) {}

  MassMatrix mass_matrix() override {
    return {TransientProblem::mass_matrix().matrix, inverse, true};
  }

  const Jacobi<double> inverse;
};

TEST(Capacity, IsNotAskedOfALumpedMassMatrix) {
  const Scalar matrix_free({plate(false), 2});
  Lumped problem(matrix_free);
  EXPECT_NEAR(decayed(problem, matrix_free.create_vector(), TimeScheme::rk4), std::exp(-1), 1e-6);
}

/// With the capacities 2 and 0: 2 u' + u + p = 0 and p = u, so both decay as exp(-t).
struct Tethered {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return 0.1 * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& /*grad_u*/, const At& /*at*/) const {
    return {-u[0] - u[1], u[0] - u[1]};
  }
};

TEST(Capacity, MayBeZeroForAComponentWhoseInitialValuesAreWrong) {
  const Pair matrix_free({plate(), 1, 2});
  const auto uniform = [&](double u, double p) {
    return field(matrix_free.space(), [=](const Point<2>&) { return Point<2>{u, p}; });
  };
  TransientProblem problem(WithJacobi(), matrix_free, capacity(Point<2>{2, 0}),
                           physics(Tethered{}));
  EXPECT_FALSE(problem.is_linear);
  const auto error = [&](TimeScheme scheme, double step) {
    GMRES<double> gmres({1e-12});
    auto u = uniform(1, 7);
    TimeStepper(problem, {scheme, step, 0, /*theta=*/1}, gmres).advance(u, 1).require_success();
    return distance(u, uniform(std::exp(-1), std::exp(-1)));
  };
  for (const auto& [scheme, order] : {std::pair{TimeScheme::backward_euler, 1},
                                      {TimeScheme::theta, 1},
                                      {TimeScheme::bdf2, 2},
                                      {TimeScheme::sdirk2, 2},
                                      {TimeScheme::sdirk3, 3}})
    EXPECT_NEAR(std::log2(error(scheme, 1. / 16) / error(scheme, 1. / 32)), order, 0.1);

  EXPECT_THAT(message_of<InputError>([&] { error(TimeScheme::rk4, 0.1); }),
              HasSubstr("must invert M"));
  EXPECT_THAT(message_of<InputError>([&] { error(TimeScheme::crank_nicolson, 0.1); }),
              HasSubstr("averages F"));
}

TEST(Capacity, GivesEachComponentOfAStockFormItsOwnRate) {
  const Pair matrix_free({plate(), 1, 2});
  const auto rates = coefficient([](const Point<2>&) { return Point<2>{1, 4}; });
  TransientProblem problem(WithJacobi(), matrix_free, mass(), capacity(rates));
  for (const TimeScheme scheme : {TimeScheme::rk4, TimeScheme::sdirk3}) {
    auto u = matrix_free.create_vector();
    u.fill(1);
    TimeStepper(problem, {scheme, 1. / 16}).advance(u, 1).require_success();
    const auto exact = [](const Point<2>&) { return Point<2>{std::exp(-1), std::exp(-0.25)}; };
    EXPECT_LT(distance(u, field(matrix_free.space(), exact)), 1e-5);
  }
}

/// A solution of c du/dt = u_xx, where c is 6 left of x = 1/2, and 0 right of it.
struct HalfStoring {
  SUMAC_FUNCTION double operator()(const Point<2>& x, double time) const {
    return time + (x[0] < 0.5 ? 3 * x[0] * x[0] : 3 * x[0] - 0.75);
  }
};

TEST(Capacity, MayBeZeroInARegionAndCountsInReactions) {
  const Scalar matrix_free({plate(), 2, dirichlet({"xmin", "xmax"})});
  const auto& space = matrix_free.space();
  const auto c = coefficient([](const Point<2>& x) { return x[0] < 0.5 ? 6.0 : 0.0; });
  TransientProblem problem(matrix_free, laplace(), capacity(c));
  problem.dirichlet_values.add(space, {}, HalfStoring());
  auto u = field(space, [](const Point<2>& x) { return x[0] > 0.5 ? 9 : HalfStoring()(x, 0); });
  CG cg({1e-12});
  TimeStepper(problem, {TimeScheme::sdirk2, 0.25}, cg).advance(u, 1).require_success();
  EXPECT_LT(distance(u, field(space, [](const Point<2>& x) { return HalfStoring()(x, 1); })), 1e-9);

  // The slope at each wall, times the height.
  auto rate = matrix_free.create_vector();
  rate.fill(1);
  EXPECT_NEAR(problem.reaction({"xmin"}, 1, u, rate)[0], 0, 1e-9);
  EXPECT_NEAR(problem.reaction({"xmax"}, 1, u, rate)[0], 3 * 3, 1e-9);
  problem.forcing = [](Vector<double>& f, double, const Vector<double>&) { f.fill(0); };
  EXPECT_THROW(problem.reaction({"xmin"}, 1, u, rate), UsageError);
}

TEST(Capacity, ReachesEveryMultigridLevel) {
  auto mesh = plate(false);
  mesh.refine(3);
  const Scalar matrix_free({mesh, 2, dirichlet({"xmin"})});
  MultigridOptions options;
  options.max_direct_dofs = 50;
  for (const double size : {1e-3, 1e2, 1e6}) {
    const auto c = matrix_free.tabulate([=](const Point<2>& x) { return size * (1 + x[1]); });
    TransientProblem problem(options, matrix_free, laplace(), capacity(c));
    auto u = field(matrix_free.space(), [](const Point<2>& x) { return x[0] * x[1]; });
    const TimeResult result = TimeStepper(problem, {TimeScheme::backward_euler, 1}).advance(u, 1);
    EXPECT_EQ(result.failure, "");
    EXPECT_EQ(result.newton_iterations, 0);
    EXPECT_LE(result.linear_iterations, 10);
  }
}

void set_all(PointData<double>& data, double value) {
  data.copy_from_host(std::vector(data.copy_to_host().size(), value));
}

TEST(Capacity, IsReadAgainByAnUpdate) {
  MatrixFreeOptions stored_per_point;
  stored_per_point.classify_cells = false;
  const Scalar matrix_free({plate(), 2}, stored_per_point);
  auto c = matrix_free.create_point_data();
  TransientProblem problem(WithJacobi(), matrix_free, mass(), capacity(c));
  for (const TimeScheme scheme : {TimeScheme::rk4, TimeScheme::sdirk2, TimeScheme::bdf2}) {
    auto u = matrix_free.create_vector();
    u.fill(1);
    TimeStepper stepper(problem, {scheme, 1. / 32});
    for (const double value : {2, 4}) {
      set_all(c, value);
      problem.update();
      stepper.advance(u, stepper.time() + 1).require_success();
    }
    // BDF2 reaches back across the kink.
    EXPECT_NEAR(u.max_norm(), std::exp(-0.75), scheme == TimeScheme::bdf2 ? 3e-3 : 1e-5);
  }
  set_all(c, -2);
  EXPECT_THAT(message_of<InputError>([&] { problem.update(); }), HasSubstr("value -2"));
}

TEST(Capacity, IsRefusedIfItIsNegativeOrHasTheWrongSize) {
  const Scalar matrix_free({plate(), 2});
  const auto refusal = [&](const auto& c) {
    return message_of<InputError>(
        [&] { const TransientProblem problem(WithJacobi(), matrix_free, mass(), capacity(c)); });
  };
  EXPECT_THAT(refusal(-1.0), HasSubstr("capacity has the value -1"));
  EXPECT_THAT(refusal(HUGE_VAL), HasSubstr("capacity has the value inf"));
  EXPECT_THAT(refusal(coefficient([](const Point<2>& x) { return x[1] > 2.5 ? -3.0 : 1.0; })),
              HasSubstr("capacity has the value -3"));
  EXPECT_THAT(refusal(Point<2>{1, 1}), HasSubstr("capacity has 2 entries"));
}

}  // namespace
}  // namespace sumac
