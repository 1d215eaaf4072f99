#include "coupled/polynomials.h"
#include "io/checkpoint_support.h"
#include "sumac/physics/flow.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::testing {
namespace {

using MixedCheckpoint = CheckpointTest;

TEST_F(MixedCheckpoint, LoadsOnOtherRanks) {
  const auto plane = [](const Point<2>& x) { return x[0] + 2 * x[1]; };
  const auto save = [&](MPI_Comm comm) {
    const auto mesh = ladder_mesh<2>("hanging", comm);
    const MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(mesh));
    const MixedSpace<2>& space = matrix_free.space();
    const auto u = polynomial_flow(space);
    save_checkpoint(
        path, mesh,
        {{"u", space, u}, {"p", space.field(1), u.block(1)}, {"k", matrix_free.tabulate(plane)}});
  };
  const auto load = [&](MPI_Comm comm) {
    const Checkpoint checkpoint(path, comm);
    const MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(checkpoint.mesh<2>()));
    const MixedSpace<2>& space = matrix_free.space();
    auto u = matrix_free.create_vector();
    Vector<float> single(space.index_map());
    const auto k = matrix_free.create_point_data();
    checkpoint.load(space.mesh(), {{"u", space, u}, {"k", k}});
    checkpoint.load(space.mesh(), {{"u", space, single}});
    expect_polynomial_flow(space, u);
    expect_polynomial_flow(space, single);
    EXPECT_EQ(k.copy_to_host(), matrix_free.tabulate(plane).copy_to_host());

    u.block(1).fill(0);
    checkpoint.load(space.mesh(), {{"p", space.field(1), u.block(1)}});
    expect_polynomial_flow(space, u);
  };
  save(MPI_COMM_WORLD);
  on_root([&] { load(MPI_COMM_SELF); });
  on_root([&] { save(MPI_COMM_SELF); });
  load(MPI_COMM_WORLD);
}

TEST_F(MixedCheckpoint, RefusesOtherFieldsBeforeItLoadsAny) {
  using ::testing::HasSubstr;
  const auto mesh = ladder_mesh<2>("hanging");
  const auto space = taylor_hood_space(mesh);
  const auto u = polynomial_flow(space);
  save_checkpoint(path, mesh, {{"u", space, u}, {"p", space.field(1), u.block(1)}});
  const Checkpoint checkpoint(path);
  const auto refusal = [&](const char* name, const auto& other) {
    Vector<double> target(other.index_map());
    std::string message = message_of<InputError>([&] {
      checkpoint.load(mesh, {{name, other, target}});
    });
    EXPECT_EQ(target.max_norm(), 0);
    return message;
  };
  const FunctionSpace<2>& v = space.field(0);
  const FunctionSpace<2>& p = space.field(1);
  EXPECT_THAT(refusal("u", v), HasSubstr("It has 2 fields, and the space 1"));
  EXPECT_THAT(refusal("p", space), HasSubstr("It has 1 field, and the space 2"));
  EXPECT_THAT(refusal("u", MixedSpace(v, p, p)), HasSubstr("It has 2 fields, and the space 3"));
  EXPECT_THAT(refusal("u", MixedSpace(p, v)), HasSubstr("in another order"));
  EXPECT_THAT(refusal("u", MixedSpace(v, FunctionSpace<2>(mesh, 2))),
              HasSubstr("Its field 1 has a continuous element of degree 1"));
  EXPECT_THAT(message_of<UsageError>([&] {
                save_checkpoint(other_path, mesh, {{"u", v, u}});
              }),
              HasSubstr("block(i)"));
}

struct GrowingInflow {
  SUMAC_FUNCTION Point<2> operator()(const Point<2>& x, double time) const {
    return {time * x[1] * (1 - x[1]), 0};
  }
};

TEST_F(MixedCheckpoint, ResumesAFlowBitForBit) {
  const auto mesh = ladder_mesh<2>("hanging");
  const MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(mesh));
  const MixedSpace<2>& space = matrix_free.space();
  const auto run = [&](bool resumes) {
    TransientProblem problem(WithoutPreconditioner(), matrix_free, navier_stokes(0.1),
                             on_field<0>(capacity(1.0)));
    problem.dirichlet_values.add(space, 0, {}, GrowingInflow());
    GMRES<double> gmres;
    gmres.restart = 200;
    TimeStepper stepper(problem, {TimeScheme::bdf2, 0.1}, gmres);
    auto u = matrix_free.create_vector();
    const std::vector<CheckpointItem> state{{"u", space, u}, {"stepper", space, stepper}};
    if (resumes) {
      Checkpoint(path).load(mesh, state);
    } else {
      stepper.advance(u, 0.2).require_success();
      save_checkpoint(path, mesh, state);
    }
    const TimeResult result = stepper.advance(u, 0.3);
    result.require_success();
    EXPECT_EQ(result.steps, 3);
    EXPECT_GT(u.block(1).max_norm(), 0.01);
    return u;
  };
  const auto whole = run(false);
  EXPECT_LE(relative_difference(run(true), whole.copy_to_host()), on_gpu ? 1e-6 : 0);
}

TEST_F(MixedCheckpoint, KeepsWhatANonlinearProblemHasCommitted) {
  const auto mesh = ladder_mesh<2>("hanging");
  const MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(mesh));
  const MixedSpace<2>& space = matrix_free.space();
  NonlinearProblem problem(WithoutPreconditioner(), matrix_free, navier_stokes(0.1));
  problem.commit(polynomial_flow(space));
  save_checkpoint(path, mesh, {{"problem", space, problem}});

  NonlinearProblem resumed(WithoutPreconditioner(), matrix_free, navier_stokes(0.1));
  Checkpoint(path).load(mesh, {{"problem", space, resumed}});
  auto u = matrix_free.create_vector();
  resumed.roll_back(u);
  expect_polynomial_flow(space, u);
}

}  // namespace
}  // namespace sumac::testing
