#include "io/checkpoint_support.h"
#include "sumac/fields/adaptivity.h"
#include "sumac/fields/interpolate.h"
#include "sumac/operators/hooke.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/newton.h"
#include "support/repeats.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

/// J2 plasticity with linear hardening. The second coefficient is the yield stress.
struct HardeningSteel {
  static constexpr double E = 200e3;
  static constexpr double mu = E / 2.5;  // With Poisson's ratio 1/4, lambda is the same.
  static constexpr double H = 2e3;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto next_history(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    Gradient strain = grad_u;
    for (int k = 0; k < 9; ++k) strain[k / 3][k % 3] -= at.coefficient(0, k);
    const auto deviator = hooke(-2 * mu / 3, +mu, strain);
    const auto von_mises = max(sqrt(1.5 * dot(deviator, deviator)), 1);
    const auto excess = von_mises - at.coefficient(1) - H * at.coefficient(0, 9);
    const auto flow = select(excess > 1e-8, excess, 0) / (3 * mu + H);
    Tensor<std::decay_t<decltype(flow)>, 10> history;
    for (int k = 0; k < 9; ++k)
      history[k] = at.coefficient(0, k) + 1.5 * flow / von_mises * deviator[k / 3][k % 3];
    history[9] = at.coefficient(0, 9) + flow;
    return history;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const {
    const auto history = next_history(u, grad_u, at);
    Gradient strain = grad_u;
    for (int k = 0; k < 9; ++k) strain[k / 3][k % 3] -= history[k];
    return hooke(+mu, +mu, strain);
  }
};

/// A bar of length 4 and cross-section 1, whose end at xmax is moved along it.
class PlasticBar {
 public:
  static constexpr double yield = 250;
  static constexpr double yield_strain = yield / HardeningSteel::E;
  using Cells = MatrixFree<Element<3, 2, 3>>;

  static Cells on_rollers() {
    return with(dirichlet({"xmin", "xmax"}, {0}) + dirichlet({"ymin"}, {1}) +
                dirichlet({"zmin"}, {2}));
  }
  /// A bar clamped at both ends. Its stress is not uniform, and one corner has hanging nodes.
  static Cells clamped() { return with(dirichlet({"xmin", "xmax"}), /*has_hanging_nodes=*/true); }

  explicit PlasticBar(const Cells& bar)
      : PlasticBar(bar, bar.create_vector(), bar.create_point_data(10)) {}

  PlasticBar(const Cells& bar, Vector<double> displacement, const PointData<double>& state)
      : cells(bar),
        u(std::move(displacement)),
        history(state),
        problem(WithJacobi(), cells,
                std::vector{physics(HardeningSteel{}, history,
                                    coefficient([](const auto&) { return yield; }))}) {
    problem.commit(u);
  }

  void move_end(double strain) {
    set_dirichlet_values(
        cells.space(), {},
        [=](const Point<3>& x) {
          return Point<3>{strain * x[0], 0, 0};
        },
        u);
  }

  NewtonResult try_strain(double strain, const StoppingRule& rule = {}) {
    move_end(strain);
    return Newton(cg, rule).solve(problem, u);
  }

  /// Solves and commits a load step, and returns the force at xmax.
  double take_step(double strain) {
    try_strain(strain).require_success();
    const double force = problem.reaction({"xmax"}, u)[0];
    problem.commit(u);
    return force;
  }

  std::vector<CheckpointItem> items() {
    return {{"problem", cells.space(), problem}, {"u", cells.space(), u}, {"history", history}};
  }

  Cells cells;
  Vector<double> u;
  PointData<double> history;
  NonlinearProblem problem;
  CG<double> cg;

 private:
  static Cells with(const Dirichlet& fixed, bool has_hanging_nodes = false) {
    auto mesh = Mesh<3>::box({0, 0, 0}, {4, 1, 1}, {8, 1, 1});
    if (has_hanging_nodes) mesh.refine_where([](const Point<3>& x) { return x[0] > 3.5; });
    return Cells(FunctionSpace<3>(mesh, 2, 3, fixed));
  }
};

double uniaxial_stress(double strain) {
  constexpr double E = HardeningSteel::E;
  constexpr double H = HardeningSteel::H;
  return std::min(E * strain,
                  PlasticBar::yield + E * H / (E + H) * (strain - PlasticBar::yield_strain));
}

TEST(History, UniaxialTensionFollowsTheClosedForm) {
  PlasticBar bar(PlasticBar::on_rollers());
  for (const double strain : {0.001, 0.002, 0.006})
    EXPECT_NEAR(bar.take_step(strain), uniaxial_stress(strain), 1e-6);
  const double peak = uniaxial_stress(0.006);
  const double plastic_strain = 0.006 - peak / HardeningSteel::E;
  EXPECT_NEAR(bar.take_step(plastic_strain), 0, 1e-6);
  EXPECT_NEAR(bar.history.min(9), plastic_strain, 1e-11);
  EXPECT_NEAR(bar.history.max(9), plastic_strain, 1e-11);
  EXPECT_NEAR(bar.history.max(4), -plastic_strain / 2, 1e-11);
  // In compression it yields again at the hardened stress.
  EXPECT_NEAR(bar.take_step(0), -uniaxial_stress(0.006 + plastic_strain - peak / HardeningSteel::E),
              1e-6);
}

TEST(History, ARejectedOrFailedStepLeavesNoTrace) {
  PlasticBar bar(PlasticBar::clamped());
  bar.take_step(0.002);
  const auto u = bar.u.copy_to_host();
  const auto history = bar.history.copy_to_host();
  EXPECT_GT(bar.history.max(9), 0);
  for (const int limit : {50, 1}) {
    EXPECT_EQ(bar.try_strain(0.004, {1e-10, 0, limit}).converged(), limit > 1);
    bar.problem.roll_back(bar.u);
    EXPECT_EQ(bar.u.copy_to_host(), u);
    EXPECT_EQ(bar.history.copy_to_host(), history);
  }
  // The predictor starts from the committed state, and not from the rejected solution.
  EXPECT_LE(bar.try_strain(0.0015).iterations, 2);
}

TEST(History, SurvivesAdaptation) {
  PlasticBar bar(PlasticBar::on_rollers());
  bar.take_step(0.004);
  std::vector<Mark> marks(bar.cells.space().mesh().n_local_cells(), Mark::keep);
  if (!marks.empty()) marks.front() = Mark::refine;
  const auto cells = adapt(bar.cells, marks, bar.u, bar.history);
  PlasticBar adapted(cells, std::move(bar.u), bar.history);
  EXPECT_NEAR(adapted.take_step(0.003), uniaxial_stress(0.004) - 0.001 * HardeningSteel::E, 1e-6);
}

using SavedHistory = CheckpointTest;

TEST_F(SavedHistory, GivesTheSameBitsAfterAResume) {
  for (const bool is_committed : {true, false}) {
    PlasticBar first(PlasticBar::clamped());
    first.take_step(0.002);
    const auto committed = first.u.copy_to_host();
    if (!is_committed) first.try_strain(0.0025).require_success();
    first.problem.time = 3;
    save_checkpoint(path, first.cells.space().mesh(), first.items());

    const Checkpoint file(path);
    const auto mesh = file.mesh<3>();
    PlasticBar second(PlasticBar::Cells(FunctionSpace<3>(mesh, 2, 3, dirichlet({"xmin", "xmax"}))));
    file.load(mesh, second.items());
    EXPECT_EQ(second.problem.time, 3);
    // The predictor starts from the latest solution.
    const NewtonResult expected = first.try_strain(0.003);
    const NewtonResult result = second.try_strain(0.003);
    expect_repeated({result.initial_residual}, {expected.initial_residual});
    expect_repeated_counts(result.linear_iterations, expected.linear_iterations);
    expect_repeated(second.u.copy_to_host(), first.u.copy_to_host());

    for (PlasticBar* bar : {&first, &second}) bar->problem.roll_back(bar->u);
    EXPECT_EQ(second.u.copy_to_host(), committed);
    const double force = first.take_step(0.0022);
    expect_repeated({second.take_step(0.0022)}, {force});
    expect_repeated(second.history.copy_to_host(), first.history.copy_to_host());
  }
}

TEST(History, RefusesASavedStateThatDoesNotFit) {
  PlasticBar bar(PlasticBar::on_rollers());
  const auto refusal = [&](detail::SolverState state) {
    return message_of<InputError>([&] { bar.problem.restore_state(std::move(state)); });
  };
  EXPECT_THAT(refusal({"TimeStepper", {{"time", 0}}, {}}), ::testing::HasSubstr("a TimeStepper"));
  EXPECT_THAT(refusal({"NonlinearProblem", {}, {}}), ::testing::HasSubstr("'time'"));
  EXPECT_THAT(refusal(PlasticBar(PlasticBar::clamped()).problem.save_state()),
              ::testing::HasSubstr("space of the problem's MatrixFree"));
  EXPECT_NO_THROW(bar.problem.roll_back(bar.u));
}

TEST(History, RefusesARollBackWithoutACommit) {
  const auto cells = PlasticBar::on_rollers();
  const auto make = [&](int n_entries) {
    return NonlinearProblem(WithJacobi(), cells,
                            physics(HardeningSteel{}, cells.create_point_data(n_entries), 250));
  };
  auto u = cells.create_vector();
  EXPECT_THAT(message_of<UsageError>([&] { make(10).roll_back(u); }),
              ::testing::HasSubstr("commit(u)"));
  EXPECT_THAT(message_of<UsageError>([&] { make(9); }),
              ::testing::HasSubstr("create_point_data(10)"));
}

TEST(Predictor, EndsAnElasticStepInTwoIterations) {
  PlasticBar bar(PlasticBar::clamped());
  // No step is committed, so the later ones start from the solution before.
  for (const double share : {0.3, 0.6, -0.5}) {
    const NewtonResult result = bar.try_strain(share * PlasticBar::yield_strain);
    EXPECT_EQ(result.reason, StopReason::tolerance_met);
    EXPECT_LE(result.iterations, 2);
    EXPECT_LE(result.residual, 1e-10 * result.initial_residual);
  }
}

TEST(Predictor, IsTheOnlyStepIfItIsExact) {
  PlasticBar bar(PlasticBar::clamped());
  bar.cg.rule.relative_tolerance = 1e-12;
  Newton newton(bar.cg);
  newton.inexact = false;
  bar.move_end(0.5 * PlasticBar::yield_strain);
  const NewtonResult result = newton.solve(bar.problem, bar.u);
  EXPECT_EQ(result.reason, StopReason::tolerance_met);
  EXPECT_EQ(result.iterations, 1);
}

TEST(Predictor, LeavesANewGuessAlone) {
  PlasticBar bar(PlasticBar::clamped());
  interpolate(
      bar.cells.space(),
      [](const Point<3>& x) {
        return Point<3>{5e-4 * x[0], 0, 0};
      },
      bar.u);
  auto r = bar.cells.create_vector();
  bar.problem.residual(r, bar.u);
  EXPECT_EQ(Newton(bar.cg).solve(bar.problem, bar.u).initial_residual, r.l2_norm());
}

TEST(LameConstants, MixTypesOfNumbers) {
  EXPECT_EQ(lame_constants(3, 0)[1], 1.5);
  EXPECT_EQ(lame_constants(Simd<float>(5), 0.25)[0][0], 2);
  EXPECT_EQ(lame_constants(5, Simd<double>(0.25))[1][0], 2);
}

}  // namespace
}  // namespace sumac::testing
