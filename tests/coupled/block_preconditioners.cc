#include "coupled/saddle_points.h"
#include "sumac/multigrid/assemble.h"
#include "sumac/multigrid/flow_preconditioner.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/solvers/block_preconditioner.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/minres.h"

namespace sumac::testing {
namespace {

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

}  // namespace
}  // namespace sumac::testing
