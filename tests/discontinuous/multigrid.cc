#include "discontinuous/penalty_kernels.h"
#include "mesh/mesh_state.h"
#include "multigrid/solve.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/operators/interior_penalty.h"
#include "sumac/physics/advection.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/space/detail/coarsening.h"
#include "support/kernels.h"
#include "support/user_discontinuous.h"

namespace sumac::testing {
namespace discontinuous_multigrid {

using namespace penalty_kernels;

using Plane = MatrixFree<DiscontinuousElement<2, 2>>;

Plane plane_on(const Mesh<2>& mesh) { return Plane(discontinuous_space(mesh, 2)); }

/// -div(k grad u) + m u, from kernels.
template <class Element>
int kernel_iterations(const MatrixFree<Element>& cells, double k = 1, double safety = 2,
                      const MultigridOptions& options = deep(), double m = 0) {
  return iterations(options, cells, cell_term(HelmholtzKernel{m}, uniform(k)),
                    std::vector{interior_face_term(PenaltyOnFaces{safety}, uniform(k))},
                    boundary_term({}, PenaltyOnWalls{safety}, uniform(k)));
}

TEST(DiscontinuousMultigrid, TakesAsManyIterationsOnAFinerMeshAndWithALargerPenalty) {
  EXPECT_LE(kernel_iterations(plane_on(refined(Mesh<2>::cube(), 3))), 8);
  const Plane fine = plane_on(refined(Mesh<2>::cube(), 6));
  EXPECT_LE(kernel_iterations(fine), 8);
  EXPECT_LE(kernel_iterations(fine, 1, /*safety=*/50), 10);
  EXPECT_LE(kernel_iterations(plane_on(Mesh<2>::box({0, 0}, {1, 1}, {24, 24})), 1, 2, algebraic()),
            14);
}

TEST(DiscontinuousMultigrid, TakesKernelsOnTheLadder) {
  for (const std::string& name : ladder_names(2)) {
    SCOPED_TRACE(name);
    const double m = name == "hanging_periodic" ? 10 : 0;
    EXPECT_LE(kernel_iterations(plane_on(refined(ladder_mesh<2>(name), 1)), 1, 2, deep(), m), 14);
  }
}

TEST(DiscontinuousMultigrid, TakesASingleCell) {
  EXPECT_LE(kernel_iterations(plane_on(Mesh<2>::cube()), 1, 2, MultigridOptions()), 6);
  const Mesh<2> ring = Mesh<2>::box({0, 0}, {1, 1}, {1, 1}, {true, false});
  EXPECT_LE(kernel_iterations(plane_on(ring)), 6);
}

TEST(DiscontinuousMultigrid, RunsInDoubleBeyondTheRangeOfFloat) {
  const Plane cells = plane_on(refined(ladder_mesh<2>("hanging_rotated"), 1));
  const int usual = kernel_iterations(cells);
  for (const double k : {1e-45, 1e45}) EXPECT_NEAR(kernel_iterations(cells, k), usual, 1);
}

TEST(DiscontinuousMultigrid, SmoothsLinesThroughStretchedCells) {
  for (const double aspect : {10.0, 300.0}) {
    SCOPED_TRACE(aspect);
    for (const bool is_periodic : {false, true}) {
      const auto mesh = Mesh<2>::box({0, 0}, {aspect, 1}, {1, 1}, {false, is_periodic});
      EXPECT_LE(kernel_iterations(plane_on(refined(mesh, 4))), 14);
    }
  }
  const Plane cells = plane_on(refined(Mesh<2>::box({0, 0}, {1, 100}, {1, 1}), 4));
  EXPECT_LE(kernel_iterations(cells, 1e45), 14);
}

TEST(DiscontinuousMultigrid, TakesANullSpace) {
  for (const char* name : {"hanging_curved", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    const Plane cells = plane_on(refined(ladder_mesh<2>(name), 2));
    Vector<double> ones = cells.create_vector();
    ones.fill(1);
    CG<double> cg;
    MultigridOptions options = deep();
    options.null_space = cg.null_space = NullSpace<double>(ones);
    const auto inside = cell_term(HelmholtzKernel{0}, uniform(1));
    const auto faces = interior_face_term(PenaltyOnFaces(), uniform(1));
    EXPECT_LE(iterations(cells.space(), Operator(cells, inside, faces),
                         Multigrid(options, cells, inside, faces), std::move(cg)),
              11);
  }
}

TEST(DiscontinuousMultigrid, FollowsPointDataOfCellsAndFacesInAnUpdate) {
  const Plane cells = plane_on(refined(ladder_mesh<2>("hanging"), 2));
  const InteriorFaces faces(cells);
  const auto graded = [](const Point<2>& x) { return std::exp(7 * x[0] - 3 * x[1]); };
  PointData<double> in_cells = cells.tabulate(UniformValue{1});
  PointData<double> on_faces = faces.tabulate(UniformValue{1});
  const auto inside = cell_term(HelmholtzKernel{100}, in_cells);
  const auto between = interior_face_term(PenaltyOnFaces(), on_faces);
  const Operator A(cells, inside, between);
  Multigrid multigrid(deep(), cells, inside, between);
  EXPECT_LE(iterations(cells.space(), A, multigrid), 10);
  EXPECT_EQ(multigrid.level_sizes()[1], FunctionSpace(cells.space().mesh(), 2).n_dofs());

  in_cells.copy_from_host(cells.tabulate(graded).copy_to_host());
  on_faces.copy_from_host(faces.tabulate(graded).copy_to_host());
  multigrid.update();
  EXPECT_LE(iterations(cells.space(), A, multigrid), 13);
}

using Solid = MatrixFree<DiscontinuousElement<3, 1>>;

TEST(DiscontinuousMultigrid, TakesKernelsOnTheLadderIn3D) {
  for (const char* name : {"curved", "hanging_rotated", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    EXPECT_LE(kernel_iterations(Solid(discontinuous_space(refined(ladder_mesh<3>(name), 1), 1))),
              14);
  }
}

/// Two boxes of the given size along x. The second sees their common face mirrored and turned.
Mesh<3> turned_boxes(const Point<3>& size) {
  detail::CoarseMesh mesh;
  mesh.dim = 3;
  for (int vertex = 0; vertex < 12; ++vertex) {
    const int place[] = {vertex / 4, vertex % 2, vertex / 2 % 2};
    for (int d = 0; d < 3; ++d) mesh.vertices.push_back(size[d] * place[d]);
  }
  mesh.cells = {0, 4, 1, 5, 2, 6, 3, 7, 8, 4, 10, 6, 9, 5, 11, 7};
  return Mesh<3>(detail::make_mesh_state(mesh, MPI_COMM_WORLD));
}

TEST(DiscontinuousMultigrid, SmoothsLinesAndPlanesThroughATurnedFace) {
  for (const Point<3>& size : {Point<3>{1, 50, 50}, Point<3>{1, 50, 1}})
    EXPECT_LE(kernel_iterations(Solid(discontinuous_space(refined(turned_boxes(size), 3), 1))), 9);
}

TEST(DiscontinuousMultigrid, UpdatesThePartsOfAStockFormInDouble) {
  const Plane cells = plane_on(refined(Mesh<2>::box({0, 0}, {20, 1}, {1, 1}), 4));
  double k = 1;
  const auto form = interior_penalty_laplace(std::cref(k));
  Operator A(cells, form);
  Multigrid multigrid(deep(), cells, form);
  for (const double value : {1.0, 1e-50, 1e50}) {
    k = value;
    A.update();
    multigrid.update();
    EXPECT_LE(iterations(cells.space(), A, multigrid), 8);
  }
}

TEST(DiscontinuousMultigrid, TakesSomeAdvectionUnderGmres) {
  const Plane cells = plane_on(refined(ladder_mesh<2>("hanging"), 2));
  const double k = 0.05;
  const auto diffusion = interior_penalty_laplace(std::cref(k));
  const auto advection = upwind_advection(Tensor<double, 2>{1, 0.5});
  GMRES<double> gmres;
  gmres.flexible = true;
  EXPECT_LE(iterations(cells.space(), Operator(cells, diffusion, advection),
                       Multigrid(cells, diffusion, advection), std::move(gmres)),
            10);
}

TEST(DiscontinuousMultigrid, TakesAVectorFieldFromDealiiUnlessItIsPeriodic) {
  with_mixed_square_from_dealii(/*is_distributed=*/true, [](const FaceReference<2>& reference) {
    const MatrixFree<DiscontinuousElement<2, 1, 2>> cells(reference.fields()[1]);
    EXPECT_LE(kernel_iterations(cells), 9);
  });
  const UserSquare periodic{/*n_components=*/1, /*is_distributed=*/true, /*is_periodic=*/true};
  with_square_from_dealii(periodic, [](const FaceReference<2>& reference) {
    EXPECT_THAT(message_of<UsageError>([&] { detail::make_continuous(reference.fields()[0]); }),
                ::testing::HasSubstr("periodic"));
  });
}

struct CubicSink {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& /*at*/) const {
    return 1e3 * (1 - u * u * u);
  }
};

TEST(DiscontinuousMultigrid, IsTheDefaultOfANonlinearProblem) {
  const Plane cells = plane_on(refined(ladder_mesh<2>("hanging"), 2));
  NonlinearProblem problem(deep(), cells, interior_penalty_laplace(), physics(CubicSink()));
  Vector<double> u = cells.create_vector();
  u.fill(2);
  problem.linearize(u);
  u.fill(0.5);
  problem.linearize(u);
  Vector<double> x = cells.create_vector();
  const auto result = CG<double>({1e-9}).solve(problem.jacobian(), x, noise<double>(cells.space()),
                                               problem.preconditioner());
  result.require_success();
  EXPECT_LE(result.iterations, 8);
}

}  // namespace discontinuous_multigrid
}  // namespace sumac::testing
