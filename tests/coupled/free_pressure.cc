#include <map>

#include "coupled/saddle_points.h"
#include "sumac/multigrid/assemble.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/block_preconditioner.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/minres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/ramping.h"
#include "sumac/solvers/time_stepper.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

TEST(FreePressure, GetsAMeanOfZeroFromEachSolver) {
  for (const auto& mesh : {ladder_mesh<2>("hanging"), wavy_square()}) {
    const StokesBlocks blocks(flow_space(mesh));
    const auto b = defect_of(blocks.A, with_boundary_values(blocks.flow, swirl));
    auto expected = blocks.flow.create_vector();
    const SolverResult direct = DirectSolver(blocks.A).solve(expected, b);
    EXPECT_EQ(direct.reason, StopReason::tolerance_met);
    EXPECT_LE(direct.iterations, 3);
    EXPECT_EQ(direct.note, "");
    EXPECT_NEAR(mean_pressure(blocks.flow, expected), 0, mesh.mapping_degree() > 1 ? 1e-4 : 1e-13);

    const auto expect_same = [&](LinearSolver<double>&& solver, const auto& P, int limit) {
      auto x = blocks.flow.create_vector();
      x.block(1).fill(5);
      const SolverResult result = solver.solve(blocks.A, x, b, P);
      EXPECT_EQ(result.reason, StopReason::tolerance_met) << result.message();
      EXPECT_LE(result.iterations, limit) << result.solver;
      EXPECT_EQ(result.note, "");
      EXPECT_LT(largest_difference(x, expected), 1e-8);
    };
    expect_same(MINRES(), BlockPreconditioner({blocks.multigrid, blocks.mass_inverse}), 60);
    GMRES gmres;
    gmres.flexible = true;
    expect_same(std::move(gmres),
                BlockPreconditioner(blocks.A, {blocks.multigrid, {blocks.mass_inverse, -1}}), 30);
  }
}

// The matrix is so large that the ranks share it, and that its symmetry is used.
TEST(FreePressure, IsHeldInALargeFactorization) {
  const Flow flow(flow_space(square(76)));
  const Operator A(flow, stokes(1e-6));
  const auto b = defect_of(A, with_boundary_values(flow, swirl));
  auto x = flow.create_vector();
  const SolverResult result = DirectSolver(A).solve(x, b);
  EXPECT_TRUE(result.converged()) << result.message();
  EXPECT_EQ(result.iterations, 1);
  EXPECT_NEAR(mean_pressure(flow, x), 0, 1e-13);
}

TEST(FreePressure, IsFoundInClosedDomainsAlone) {
  const auto is_free = [](const auto& flow, const auto&... forms) {
    return Operator(flow, forms...).free_constants() != nullptr;
  };
  for (const std::string& name : ladder_names(2)) {
    SCOPED_TRACE(name);
    const auto mesh = ladder_mesh<2>(name);
    const Flow closed(flow_space(mesh));
    EXPECT_TRUE(is_free(closed, stokes(1e9)));
    EXPECT_FALSE(is_free(closed, mixed_elasticity(1e11, 1e-20)));
    EXPECT_FALSE(is_free(closed, on_field<0>(mass(1.0))));
    EXPECT_EQ(is_free(Flow(flow_space(mesh, {})), stokes()), name == "hanging_periodic");
  }
  const Dirichlet slip = dirichlet({"xmin", "xmax"}, {0}) + dirichlet({"ymin", "ymax"}, {1});
  EXPECT_TRUE(is_free(Flow(flow_space(square(3), slip)), stokes()));
  const MatrixFree<SimplexTaylorHood<2>> triangles(flow_space(simplex_box<2>(3), slip));
  EXPECT_TRUE(is_free(triangles, stokes()));

  EXPECT_TRUE(is_free(Flow(flow_space(wavy_square())), stokes()));
  EXPECT_FALSE(is_free(Flow(flow_space(wavy_square(), dirichlet_except({"xmax"}))), stokes()));
  const auto slit = Mesh<2>::box({0, 0}, {1, 1e-6}, {3, 3});
  EXPECT_FALSE(is_free(Flow(flow_space(slit, dirichlet_except({"xmax"}))), stokes()));
  const Flow pinned({FunctionSpace<2>(square(3), 2, 2, dirichlet_everywhere()),
                     FunctionSpace<2>(square(3), 1, dirichlet({"xmax"}))});
  EXPECT_FALSE(is_free(pinned, stokes()));

  double compressibility = 0;
  Operator A(Flow(flow_space(square(3))), mixed_elasticity(1.0, std::cref(compressibility)));
  EXPECT_TRUE(A.free_constants());
  compressibility = 1e-4;
  A.update();
  EXPECT_FALSE(A.free_constants());
}

TEST(FreePressure, IsRuledOutByOnePinnedVertex) {
  for (auto mesh : {square(3), wavy_square(), Mesh<2>::ball({0, 0}, 1, 6)}) {
    const Flow free(flow_space(mesh));
    EXPECT_TRUE(Operator(free, stokes()).free_constants());
    mesh.add_node_group("pin", [](const Point<2>& x) { return x[0] + x[1] > 1.4; });
    const Flow pinned({FunctionSpace<2>(mesh, 2, 2, dirichlet_everywhere()),
                       FunctionSpace<2>(mesh, 1, dirichlet({"pin"}))});
    EXPECT_FALSE(Operator(pinned, stokes()).free_constants());
  }
}

/// A force along x, in proportion to the pressure.
struct PushingPressure {
  double push;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad*/, const At& /*at*/) const {
    const auto& [v, p] = u;
    return PerField{p * Point<2>{push, 0}, NoTerm()};
  }
};

TEST(FreePressure, IsRuledOutByAWeakTermOfZeroOrder) {
  auto curved = wavy_square();
  curved.refine(3);
  for (const auto& mesh : {square(64), ladder_mesh<2>("curved"), curved}) {
    const Flow flow(flow_space(mesh));
    const auto u = flow.create_vector();
    for (const double push : {0.0, 0.05}) {
      const Operator A(flow, stokes(), jacobian(physics(PushingPressure{push}), u));
      EXPECT_EQ(A.free_constants() != nullptr, push == 0) << mesh.mapping_degree();
    }
  }
}

// Four pairs of cells lie above each other. The first is open, and the others are closed.
TEST(FreePressure, HasAConstantForEachClosedPart) {
  auto mesh = ladder_mesh<2>("hanging_rotated");
  mesh.refine();
  mesh.add_boundary_group("outlet", [](const Point<2>& x) { return x[0] > 1.9 && x[1] < 1.5; });
  const Flow flow(flow_space(mesh, dirichlet_except({"outlet"})));
  const Operator A(flow, stokes());
  const FunctionSpace<2>& pressure = flow.space().field(1);

  // A pressure that is constant on each part needs a force only at the outlet.
  auto expected = flow.create_vector();
  interpolate(
      pressure, [](const Point<2>& x) { return x[1] < 1.5 ? 3.0 : 0.0; }, expected.block(1));
  auto x = flow.create_vector();
  interpolate(
      pressure, [](const Point<2>& x) { return 3 + std::floor((x[1] + 0.5) / 2); }, x.block(1));
  auto b = flow.create_vector();
  A.vmult_plain(b, x);
  const SolverResult result = DirectSolver(A).solve(x, b);
  EXPECT_TRUE(result.converged()) << result.message();
  EXPECT_EQ(result.note, "");
  EXPECT_LT(largest_difference(x, expected), 1e-10);

  // The order of the parts is not promised, so compare each label with its part's height.
  const auto labels = label_closed_parts(A);
  EXPECT_EQ(labels.max_norm(), 3);
  EXPECT_EQ(labels.block(0).max_norm(), 0);
  interpolate(
      pressure, [](const Point<2>& at) { return std::floor((at[1] + 0.5) / 2); }, x.block(1));
  A.constraints().fill_constrained(x, 0);
  const auto heights = x.block(1).copy_to_host();
  const auto numbers = labels.block(1).copy_to_host();
  std::map<double, double> label_at{{0, 0}};
  for (std::size_t i = 0; i < heights.size(); ++i)
    EXPECT_EQ(label_at.emplace(std::round(heights[i]), numbers[i]).first->second, numbers[i]);
  for (const double label : {1, 2, 3})
    EXPECT_GT(mpi::max(mesh.communicator(), std::count(numbers.begin(), numbers.end(), label)), 0);
  EXPECT_EQ(label_closed_parts(Operator(flow, stokes(), on_field<1>(mass()))).max_norm(), 0);
}

/// Expects the same end of a linear solve, of Newton, and of a linear and a nonlinear time step.
void expect_verdict(const Mesh<2>& mesh, const std::function<Point<2>(const Point<2>&)>& velocity,
                    bool succeeds, const std::string& text, double viscosity = 1) {
  const Flow flow(flow_space(mesh));
  const auto expect = [&](const SolverResult& result) {
    EXPECT_EQ(result.converged(), succeeds) << result.message();
    EXPECT_EQ(result.reason == StopReason::incompatible_data, !succeeds);
    EXPECT_THAT(result.message(), HasSubstr(text));
  };
  const auto expect_in_time = [&](const auto& term) {
    TransientProblem problem(WithDirectSolver(), flow, on_field<0>(capacity(viscosity)), term);
    auto u = with_boundary_values(flow, velocity);
    const TimeResult result = TimeStepper(problem, {TimeScheme::sdirk2, 0.1}).advance(u, 0.1);
    EXPECT_EQ(result.succeeded(), succeeds) << result.failure;
    EXPECT_THAT(result.failure + result.note, HasSubstr(text));
  };
  auto u = with_boundary_values(flow, velocity);
  const Operator A(flow, stokes(viscosity));
  auto x = flow.create_vector();
  expect(DirectSolver(A).solve(x, defect_of(A, u)));
  NonlinearProblem problem(WithDirectSolver(), flow, navier_stokes(viscosity, viscosity));
  GMRES gmres;
  expect(Newton(gmres).solve(problem, u));
  expect_in_time(stokes(viscosity));
  expect_in_time(navier_stokes(viscosity, viscosity));
}

TEST(FreePressure, LeavesANoteOnInflowThatCannotLeave) {
  const auto source = [](const Point<2>& x) { return Point<2>{1 - 0.1 * x[0], 0}; };
  for (const double viscosity : {1e-6, 1e9})
    expect_verdict(square(6), source, /*succeeds=*/true, "by 1.00e-01", viscosity);
}

TEST(FreePressure, FailsOnAnInletWithoutAnOutlet) {
  const auto inlet = [](const Point<2>& x) {
    return Point<2>{x[0] < 1e-9 ? 6 * x[1] * (1 - x[1]) : 0, 0};
  };
  for (const double viscosity : {1e-6, 1e9})
    expect_verdict(square(6), inlet, /*succeeds=*/false, "by 1.00e+00", viscosity);
  for (const auto& mesh : {square(2), Mesh<2>::box({0, 0}, {60, 1}, {120, 2})})
    expect_verdict(mesh, inlet, /*succeeds=*/false, "open a boundary");
}

TEST(FreePressure, EndsRampingAtTheFirstShareThatCannotLeave) {
  const Flow flow(flow_space(square(4)));
  const auto inlet = with_boundary_values(flow, [](const Point<2>& x) {
    return Point<2>{x[0] < 1e-9 ? 6 * x[1] * (1 - x[1]) : 0, 0};
  });
  NonlinearProblem problem(WithDirectSolver(), flow, navier_stokes(1.0, 1.0));
  auto u = flow.create_vector();
  GMRES gmres;
  Newton newton(gmres);
  std::vector<double> shares;
  const NewtonResult result = solve_by_ramping(newton, problem, u, [&](double share) {
    shares.push_back(share);
    u.scale_and_add(0, share, inlet);
  });
  EXPECT_EQ(result.reason, StopReason::incompatible_data) << result.message();
  EXPECT_EQ(shares, (std::vector{0.0, 1.0}));
}

TEST(FreePressure, ToleratesTheJumpsOfCoarseData) {
  const auto lid_with_one_corner = [](const Point<2>& x) {
    return Point<2>{x[1] > 0.999 && x[0] > 0 ? 1.0 : 0.0, 0};
  };
  const auto plug_outflow = [](const Point<2>& x) {
    const bool is_wall = x[1] < 1e-9 || x[1] > 0.999;
    return Point<2>{is_wall ? 0 : x[0] < 0.5 ? 6 * x[1] * (1 - x[1]) : 1, 0};
  };
  for (const int n : {2, 4, 8}) {
    SCOPED_TRACE(n);
    expect_verdict(square(n), lid_with_one_corner, /*succeeds=*/true, "");
    expect_verdict(square(n), plug_outflow, /*succeeds=*/true, "");
  }
}

TEST(FreePressure, ToleratesTheDefectOfASolution) {
  const Flow flow(flow_space(square(4)));
  const Operator A(flow, stokes());
  const DirectSolver direct(A);
  auto u = with_boundary_values(flow, swirl);
  for (int pass = 0; pass < 3; ++pass) {
    auto x = flow.create_vector();
    const SolverResult result = direct.solve(x, defect_of(A, u));
    EXPECT_TRUE(result.converged()) << result.message();
    u.add(1, x);
  }
}

TEST(FreePressure, LetsNewtonConvergeOnInterpolatedData) {
  for (const auto& mesh : {ladder_mesh<2>("hanging"), wavy_square()}) {
    const Flow flow(flow_space(mesh));
    NonlinearProblem problem(WithDirectSolver(), flow, navier_stokes(0.2));
    auto u = with_boundary_values(flow, swirl);
    u.block(1).fill(7);
    GMRES gmres;
    Newton newton(gmres);
    NewtonResult result = newton.solve(problem, u);
    EXPECT_EQ(result.reason, StopReason::tolerance_met) << result.message();
    EXPECT_LE(result.iterations, 7);
    EXPECT_EQ(result.note, "");
    EXPECT_NEAR(mean_pressure(flow, u), 0, mesh.mapping_degree() > 1 ? 1e-4 : 1e-13);

    const auto solution = u.clone();
    result = newton.solve(problem, u);
    EXPECT_TRUE(result.converged()) << result.message();
    EXPECT_LT(largest_difference(u, solution), 1e-9);

    // New Dirichlet values start with the predictor.
    set_dirichlet_values(
        flow.space().field(0), {}, [](const Point<2>& x) { return 1.1 * swirl(x); }, u.block(0));
    result = newton.solve(problem, u);
    EXPECT_EQ(result.reason, StopReason::tolerance_met) << result.message();
    EXPECT_LE(result.iterations, 5);
  }
}

}  // namespace
}  // namespace sumac::testing
