// Matrices, preconditioners and solvers for saddle points.

#include "coupled/spaces.h"
#include "physics/checks.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/multigrid/assemble.h"
#include "sumac/multigrid/flow_preconditioner.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/flow.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/block_preconditioner.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/chebyshev.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/minres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Flow = MatrixFree<TaylorHood<2>>;

MixedSpace<2> flow_space(const Mesh<2>& mesh, const Dirichlet& walls = dirichlet_everywhere()) {
  return {FunctionSpace<2>(mesh, 2, 2, walls), FunctionSpace<2>(mesh, 1)};
}

Mesh<2> square(int n) { return Mesh<2>::box({0, 0}, {1, 1}, {n, n}); }

/// Cells of so high a degree that the quadrature of the divergence is not exact.
Mesh<2> wavy_square() {
  auto mesh = ladder_mesh<2>("hanging");
  mesh.transform(
      [](const Point<2>& x) {
        return x + 0.04 * Point<2>{std::sin(5 * x[0] + 7 * x[1]), std::cos(8 * x[0] - 3 * x[1])};
      },
      6);
  return mesh;
}

double largest_difference(const Vector<double>& a, const Vector<double>& b) {
  auto difference = a.clone();
  difference.add(-1, b);
  return difference.max_norm() / b.max_norm();
}

/// Noise that is zero on constrained rows.
Vector<double> free_noise(const Operator<double>& A) {
  auto x = random_vector(A.index_map(), 0, 1);
  A.constraints().fill_constrained(x, 0);
  return x;
}

/// The right-hand side for a correction of `u`.
Vector<double> defect_of(const Operator<double>& A, const Vector<double>& u) {
  Vector<double> b(A.index_map());
  A.vmult_plain(b, u);
  b.scale(-1);
  return b;
}

/// Couples the fields on the boundary, and not symmetrically.
struct PorousWall {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const {
    const auto& [v, p] = u;
    return PerField{(2 * p) * at.normal(), dot(v, at.normal()) * p};
  }
};

/// Returns the number of entries.
std::int64_t expect_assembled_product(const Operator<double>& A) {
  const IndexMap& map = *A.index_map();
  const auto src = random_vector(A.index_map(), 0, 1);
  Vector<double> dst(A.index_map());
  A.vmult(dst, src);
  const std::vector<double> expected = dst.copy_to_host();
  const std::vector<double> owned = src.copy_to_host();
  std::vector<double> x(map.n_global());
  std::copy(owned.begin(), owned.end(), x.begin() + map.first_owned());
  mpi::sum(MPI_COMM_WORLD, x.data(), static_cast<int>(x.size()));

  const CsrMatrix matrix = assemble(A);
  EXPECT_EQ(matrix.row_starts.size(), map.n_owned() + 1);
  for (LocalIndex row = 0; row < map.n_owned(); ++row) {
    const auto begin = matrix.columns.begin() + matrix.row_starts[row];
    const auto end = matrix.columns.begin() + matrix.row_starts[row + 1];
    EXPECT_EQ(std::adjacent_find(begin, end, std::greater_equal<>()), end) << row;
    EXPECT_TRUE(std::binary_search(begin, end, map.to_global(row))) << row;
    double product = 0;
    for (std::size_t k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k)
      product += matrix.values[k] * x.at(matrix.columns[k]);
    EXPECT_NEAR(product, expected[row], 1e-12) << row;
  }
  return mpi::sum(MPI_COMM_WORLD, static_cast<std::int64_t>(matrix.values.size()));
}

TEST(CoupledMatrix, EqualsTheOperator) {
  for (const char* name : {"single_cell", "hanging_curved", "hanging_periodic", "mixed"}) {
    SCOPED_TRACE(name);
    const Flow flow(taylor_hood_space(ladder_mesh<2>(name)));
    const auto u = random_vector(flow.space().index_map(), 0.2, 1);
    expect_assembled_product(Operator(flow, stokes(0.3)));
    expect_assembled_product(Operator(flow, on_field<1>(laplace(2.0))));
    expect_assembled_product(Operator(flow, on_field<1>(mass(3.0)), jacobian(navier_stokes(0.3), u),
                                      jacobian(boundary_physics({}, PorousWall()), u)));
  }
  const MatrixFree<SimplexTaylorHood<2>> triangles(taylor_hood_space(simplex_box<2>(3)));
  expect_assembled_product(Operator(triangles, stokes(0.3)));
}

TEST(CoupledMatrix, LeavesOutTheBlocksThatAreZero) {
  const Flow flow(flow_space(Mesh<2>::cube(), {}));
  EXPECT_EQ(expect_assembled_product(Operator(flow, mixed_elasticity(1.0, 1.0))), 22 * 22);
  EXPECT_EQ(expect_assembled_product(Operator(flow, stokes())), 22 * 22 - 4 * 3);
  EXPECT_EQ(expect_assembled_product(Operator(flow, on_field<0>(mass(1.0)))), 18 * 18 + 4);
}

TEST(CoupledDirectSolver, FactorizesSaddlePointsInAnyUnits) {
  for (const char* name : {"hanging_curved", "tiny", "huge"}) {
    const Flow flow(flow_space(ladder_mesh<2>(name), dirichlet_except({"xmax"})));
    const double length = flow.space().mesh().bounding_box().diameter();
    const auto state = random_vector(flow.space().index_map(), 0.2, 1);
    for (const double viscosity : {1e-6, 1.0, 1e9, 1e21})
      for (const double reynolds : {0.0, 50.0}) {
        SCOPED_TRACE(::testing::Message() << name << " " << viscosity << " " << reynolds);
        const Operator A(flow,
                         jacobian(navier_stokes(viscosity, reynolds * viscosity / length), state));
        auto expected = free_noise(A);
        expected.block(1).scale(viscosity / length);
        auto b = flow.create_vector();
        auto x = flow.create_vector();
        A.vmult(b, expected);
        const DirectSolver direct(A);
        direct.vmult(x, b);
        for (const int i : {0, 1})
          EXPECT_LT(largest_difference(x.block(i), expected.block(i)), 1e-9);
        x.fill(0);
        EXPECT_TRUE(direct.solve(x, b).converged());
      }
  }
}

TEST(CoupledDirectSolver, CountsAllFieldsAndRefusesAFreeBody) {
  const Flow flow(flow_space(square(3), {}));
  const Operator A(flow, stokes(1e9));
  double n_cell_entries = 0;
  const auto review = [&](const FactorizationCost& cost) { n_cell_entries = cost.n_cell_entries; };
  EXPECT_THAT(message_of<SolverError>([&] { DirectSolver(A, {}, review); }), HasSubstr("singular"));
  EXPECT_EQ(n_cell_entries, 9 * 22 * 22);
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

struct InnerSolve {
  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    dst.fill(0);
    solver.solve(A, dst, src).require_success();
  }

  LinearSolver<double>& solver;
  const Operator<double>& A;
};

TEST(BlockPreconditioner, GivesEachPartItsBlockAsAnyOtherVector) {
  const StokesBlocks blocks(taylor_hood_space(ladder_mesh<2>("hanging_curved")));
  const Jacobi jacobi(blocks.viscous.diagonal());
  const Multigrid pressure_multigrid(blocks.flow.field<1>(), mass(1.0));
  const DirectSolver direct(blocks.pressure_mass);
  CG<double> cg;
  GMRES<double> gmres;
  MINRES<double> minres;
  const auto src = free_noise(blocks.A);
  const auto expect_parts = [&](const auto& first, const auto& second) {
    auto dst = random_vector(src.index_map(), 0, 1, 7);
    BlockPreconditioner({first, {second, -2}}).vmult(dst, src);
    auto velocity = blocks.flow.field<0>().create_vector();
    auto pressure = blocks.flow.field<1>().create_vector();
    first.vmult(velocity, src.block(0).clone());
    second.vmult(pressure, src.block(1).clone());
    pressure.scale(-2);
    EXPECT_LT(largest_difference(dst.block(0), velocity), 1e-5);
    EXPECT_LT(largest_difference(dst.block(1), pressure), 1e-5);
  };
  expect_parts(blocks.multigrid, blocks.mass_inverse);
  expect_parts(jacobi, pressure_multigrid);
  expect_parts(InnerSolve{cg, blocks.viscous}, direct);
  for (LinearSolver<double>* solver : std::vector<LinearSolver<double>*>{&cg, &gmres, &minres})
    expect_parts(jacobi, InnerSolve{*solver, blocks.pressure_mass});
}

TEST(BlockPreconditioner, InvertsTheUpperTriangle) {
  const StokesBlocks blocks(taylor_hood_space(ladder_mesh<2>("hanging")));
  const DirectSolver viscous(blocks.viscous);
  const DirectSolver pressure(blocks.pressure_mass);
  const auto src = random_vector(blocks.A.index_map(), 0, 1);
  auto dst = random_vector(src.index_map(), 0, 1, 7);
  BlockPreconditioner(blocks.A, {viscous, {pressure, -1}}).vmult(dst, src);

  auto product = blocks.flow.create_vector();
  blocks.A.vmult(product, dst);
  blocks.pressure_mass.vmult(product.block(1), dst.block(1));
  product.block(1).scale(-1);
  blocks.A.constraints().copy_constrained(product, dst);
  EXPECT_LT(largest_difference(product, src), 1e-10);
}

TEST(BlockPreconditioner, RefusesWhatDoesNotFit) {
  using Block = BlockPreconditioner<>::Block;
  static_assert(std::is_constructible_v<Block, Jacobi<double>&>);
  static_assert(!std::is_constructible_v<Block, Jacobi<double>>);
  static_assert(!std::is_constructible_v<BlockPreconditioner<>, Operator<double>,
                                         std::initializer_list<Block>>);
  const StokesBlocks blocks(flow_space(square(2)));
  const auto& first = blocks.multigrid;
  const auto& second = blocks.mass_inverse;
  auto x = blocks.flow.create_vector();
  auto y = blocks.flow.create_vector();
  const auto refusal = [&](const BlockPreconditioner<>& P, Vector<double>& dst) {
    return message_of<UsageError>([&] { P.vmult(dst, x); });
  };
  EXPECT_THAT(refusal(BlockPreconditioner({first, second, second}), y),
              HasSubstr("3 blocks, but the vector has 2"));
  EXPECT_THAT(refusal(BlockPreconditioner({second, first}), y), HasSubstr("of block 1"));
  EXPECT_THAT(refusal(BlockPreconditioner({first, second}), y.block(0)), HasSubstr("layout"));
  EXPECT_THAT(refusal(BlockPreconditioner({first, second}), x), HasSubstr("two vectors"));
  EXPECT_THAT(message_of<InputError>([&] {
                BlockPreconditioner({first, {second, 0}});
              }),
              HasSubstr("factor of block 1"));
}

/// It has no divergence, but its interpolant has a net flux.
const auto swirl = [](const Point<2>& x) {
  return Point<2>{std::exp(x[0]) * std::cos(3 * x[1]), -std::exp(x[0]) * std::sin(3 * x[1]) / 3};
};

Vector<double> with_boundary_values(const Flow& flow,
                                    const std::function<Point<2>(const Point<2>&)>& velocity) {
  auto u = flow.create_vector();
  set_dirichlet_values(flow.space().field(0), {}, velocity, u.block(0));
  return u;
}

double mean_pressure(const Flow& flow, const Vector<double>& u) {
  return integral(flow.space().field(1), u.block(1)) / u.block(1).max_norm();
}

TEST(BlockPreconditioner, ServesMinresAtAnyViscosityUnlessItIsIndefinite) {
  const StokesBlocks blocks(flow_space(square(8)));
  const auto& schur = blocks.mass_inverse;
  for (const double viscosity : {1e-6, 1e9}) {
    const Operator A(blocks.flow, stokes(viscosity, ViscousStress::laplace));
    const auto b = defect_of(A, with_boundary_values(blocks.flow, swirl));
    auto expected = blocks.flow.create_vector();
    DirectSolver(A).solve(expected, b).require_success();
    auto x = blocks.flow.create_vector();
    const auto solve = [&](double sign) {
      x.fill(0);
      return MINRES().solve(
          A, x, b,
          BlockPreconditioner({{blocks.multigrid, 1 / viscosity}, {schur, sign * viscosity}}));
    };
    const SolverResult result = solve(1);
    EXPECT_TRUE(result.converged()) << result.message();
    EXPECT_LE(result.iterations, 70);
    for (const int i : {0, 1}) EXPECT_LT(largest_difference(x.block(i), expected.block(i)), 1e-7);
    EXPECT_EQ(solve(-1).reason, StopReason::indefinite_preconditioner);
  }
}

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

// Its matrix is so large that the ranks share it, and that its symmetry is used.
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
}

/// Expects the same end of a linear solve, of Newton, and of a linear and a nonlinear time step.
void expect_verdict(const Mesh<2>& mesh, const std::function<Point<2>(const Point<2>&)>& velocity,
                    bool succeeds, const std::string& text, double viscosity = 1) {
  const Flow flow(flow_space(mesh));
  const auto expect = [&](const SolverResult& result) {
    EXPECT_EQ(result.converged(), succeeds) << result.message();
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
    expect_verdict(mesh, inlet, /*succeeds=*/false, "cannot leave");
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

TEST(FlowPreconditioner, RefusesToRunAfterAFailedUpdate) {
  const Flow flow(flow_space(square(3)));
  double viscosity = 1;
  FlowPreconditioner preconditioner(flow, stokes(std::cref(viscosity)));
  const auto src = random_vector(flow.space().index_map(), 0, 1);
  auto dst = flow.create_vector();
  viscosity = -1;
  EXPECT_THROW(preconditioner.update(), InputError);
  EXPECT_THAT(message_of<UsageError>([&] { preconditioner.vmult(dst, src); }),
              HasSubstr("last update failed"));
  viscosity = 2;
  preconditioner.update();
  preconditioner.vmult(dst, src);
  EXPECT_GT(dst.max_norm(), 0);
}

TEST(FlowInTime, ContinuationFindsTheDrivenCavityInAnyUnits) {
  const Flow flow(flow_space(square(10)));
  for (const double density : {1.0, 1e15}) {
    TransientProblem problem(WithDirectSolver(), flow, on_field<0>(capacity(density)),
                             navier_stokes(1e-3 * density, density));
    auto u = with_boundary_values(flow, [](const Point<2>& x) {
      return Point<2>{x[1] > 0.999 ? std::sin(M_PI * x[0]) : 0, 0};
    });
    GMRES gmres;
    const NewtonResult result = Newton(gmres).solve_by_continuation(problem, u);
    EXPECT_TRUE(result.converged()) << result.message();
    EXPECT_LE(result.iterations, 40);
    auto r = flow.create_vector();
    problem.residual(r, 0, u);
    EXPECT_LT(r.block(0).l2_norm() / density + r.block(1).l2_norm(), 1e-10);
    EXPECT_NEAR(mean_pressure(flow, u), 0, 1e-13);
  }
}

/// The boundary values of a flow that swells and fades.
struct PulsingSwirl {
  SUMAC_FUNCTION Point<2> operator()(const Point<2>& x, double time) const {
    const double size = std::sin(2 * time) * std::sin(2 * time) * std::exp(x[0]);
    return size * Point<2>{std::cos(3 * x[1]), -std::sin(3 * x[1]) / 3};
  }
};

template <class Term>
void expect_orders(const Term& term, TimeScheme scheme, bool is_linear, int order_of_pressure) {
  const Flow flow(flow_space(square(3)));
  TransientProblem problem(WithDirectSolver(), flow, on_field<0>(capacity(1)), term);
  problem.dirichlet_values.add(flow.space(), 0, {}, PulsingSwirl());
  std::vector<Vector<double>> ends;
  for (const double step : {0.02, 0.01, 0.005}) {
    auto& u = ends.emplace_back(flow.create_vector());
    u.block(1).fill(4);
    const TimeResult result = TimeStepper(problem, {scheme, step}).advance(u, 0.2);
    EXPECT_EQ(result.failure + result.note, "");
    EXPECT_EQ(result.rejected_steps, 0);
    EXPECT_EQ(result.newton_iterations == 0, is_linear);
    EXPECT_NEAR(mean_pressure(flow, u), 0, 1e-12);
  }
  const auto order = [&](int field) {
    return std::log2(largest_difference(ends[0].block(field), ends[1].block(field)) /
                     largest_difference(ends[1].block(field), ends[2].block(field)));
  };
  EXPECT_GT(order(0), 1.7);
  EXPECT_NEAR(order(1), order_of_pressure, 0.3);
}

TEST(FlowInTime, ConvergesWithoutATimeDerivativeOfThePressure) {
  expect_orders(stokes(0.1), TimeScheme::sdirk2, /*is_linear=*/true, /*order_of_pressure=*/1);
  expect_orders(navier_stokes(0.1), TimeScheme::bdf2, /*is_linear=*/false, /*order_of_pressure=*/2);
}

TEST(FlowInTime, RefusesTheSchemesThatCannotMeetAConstraint) {
  const Flow flow(flow_space(square(2)));
  TransientProblem problem(WithDirectSolver(), flow, on_field<0>(capacity(1)), stokes(0.1));
  auto u = flow.create_vector();
  for (const TimeScheme scheme : {TimeScheme::dormand_prince, TimeScheme::crank_nicolson})
    EXPECT_THAT(message_of<InputError>([&] {
                  TimeStepper(problem, {scheme, 0.1}).advance(u, 1).require_success();
                }),
                HasSubstr("Choose backward_euler"));
}

}  // namespace
}  // namespace sumac::testing
