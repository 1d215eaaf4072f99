#include "discontinuous/penalty_kernels.h"
#include "multigrid/matrix_checks.h"
#include "space/group_checks.h"
#include "sumac/multigrid/direct_solver.h"
#include "sumac/operators/interior_penalty.h"
#include "sumac/space/free_motion.h"
#include "support/kernels.h"

namespace sumac::testing {
namespace discontinuous_matrices {

using namespace penalty_kernels;

template <class Element>
Operator<double> penalty_operator(const MatrixFree<Element>& cells) {
  return Operator(cells, cell_term(HelmholtzKernel{1}, uniform(1)),
                  interior_face_term(PenaltyOnFaces(), uniform(1)),
                  boundary_term({}, PenaltyOnWalls(), uniform(1)));
}

TEST(DiscontinuousMatrix, EqualsTheOperatorOnTheLadder) {
  std::vector<Mesh<2>> meshes{Mesh<2>::box({0, 0}, {1, 1}, {1, 2}, {true, true})};
  for (const std::string& name : ladder_names(2)) meshes.push_back(ladder_mesh<2>(name));
  for (const Mesh<2>& mesh : meshes)
    expect_matrix_equals_vmult(
        penalty_operator(MatrixFree<DiscontinuousElement<2, 2>>(discontinuous_space(mesh, 2))));
}

TEST(DiscontinuousMatrix, EqualsTheStockFormThatFusesCellsAndFaces) {
  for (const char* name : {"stretched", "hanging_periodic", "mixed"}) {
    SCOPED_TRACE(name);
    const MatrixFree<DiscontinuousElement<2, 1, 2>> cells(
        discontinuous_space(ladder_mesh<2>(name), 1, 2));
    expect_matrix_equals_vmult(Operator(cells, interior_penalty_laplace(3.0)));
  }
}

TEST(DiscontinuousMatrix, CouplesNoTwoNodesThatAreBothOffTheirFace) {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {4, 4});
  const MatrixFree<DiscontinuousElement<2, 2>> cells(discontinuous_space(mesh, 2));
  const CsrMatrix matrix = assemble(penalty_operator(cells));
  const int n_faces = 24;
  EXPECT_LE(mpi::sum(MPI_COMM_WORLD, static_cast<double>(matrix.values.size())),
            16 * 9 * 9 + 2 * n_faces * (9 * 9 - 6 * 6));
}

TEST(NitscheMatrix, EqualsTheOperatorOnAContinuousSpaceWithHangingNodes) {
  for (const char* name : {"hanging_curved", "hanging_rotated", "periodic"}) {
    SCOPED_TRACE(name);
    const MatrixFree<Element<2, 2>> cells({ladder_mesh<2>(name), 2});
    expect_matrix_equals_vmult(Operator(cells, cell_term(HelmholtzKernel{0}, uniform(1)),
                                        boundary_term({}, PenaltyOnWalls(), uniform(1))));
  }
}

/// Expects one application of the factors to recover `expected` from its product with `A`.
void expect_factors_invert(const Operator<double>& A, const Vector<double>& expected) {
  Vector<double> b(A.index_map());
  Vector<double> x(A.index_map());
  A.vmult(b, expected);
  DirectSolver(A).vmult(x, b);
  x.add(-1, expected);
  EXPECT_LE(x.max_norm(), 1e-8 * expected.max_norm());
}

TEST(DiscontinuousMatrix, IsFactorized) {
  for (const char* name : {"single_cell", "hanging_rotated", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    const MatrixFree<DiscontinuousElement<2, 2>> cells(
        discontinuous_space(ladder_mesh<2>(name), 2));
    const auto& map = cells.space().index_map();
    expect_factors_invert(penalty_operator(cells), to_device<double>(map, noise(*map)));
  }
}

/// (grad p, v) + (u, grad q), for a velocity and a pressure.
struct GradientInCells {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation u(field_of<0>(cell));
    FEEvaluation p(field_of<1>(cell));
    u.read_dof_values(src);
    p.read_dof_values(src);
    u.evaluate(values | gradients);
    p.evaluate(gradients);
    cell.for_each_q_point([&](auto q) {
      const auto velocity = u.get_value(q);
      u.submit_gradient(u.get_gradient(q), q);
      u.submit_value(p.get_gradient(q), q);
      p.submit_gradient(velocity, q);
    });
    u.integrate(values | gradients);
    p.integrate(gradients);
    u.distribute_local_to_global(dst);
    p.distribute_local_to_global(dst);
  }
};

/// What the jumps of a discontinuous pressure add to `GradientInCells`, for a continuous velocity.
struct GradientOnFaces {
  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    FEFaceEvaluation u(field_of<0>(face).inner());
    FEFaceEvaluation inner(field_of<1>(face).inner());
    FEFaceEvaluation outer(field_of<1>(face).outer());
    u.read_dof_values(src);
    inner.read_dof_values(src);
    outer.read_dof_values(src);
    u.evaluate(values);
    inner.evaluate(values);
    outer.evaluate(values);
    face.for_each_q_point([&](auto q) {
      const auto outflow = dot(u.get_value(q), face.normal(q));
      u.submit_value((outer.get_value(q) - inner.get_value(q)) * face.normal(q), q);
      inner.submit_value(-outflow, q);
      outer.submit_value(outflow, q);
    });
    u.integrate(values);
    inner.integrate(values);
    outer.integrate(values);
    u.distribute_local_to_global(dst);
    inner.distribute_local_to_global(dst);
    outer.distribute_local_to_global(dst);
  }
};

TEST(DiscontinuousMatrix, CouplesFieldsAndFindsTheConstantOfAPressure) {
  using Mixed = MixedElement<Element<2, 3, 2>, DiscontinuousElement<2, 1>>;
  for (const char* name : {"hanging", "trilinear", "periodic"}) {
    SCOPED_TRACE(name);
    const Mesh<2> mesh = ladder_mesh<2>(name);
    const MatrixFree<Mixed> cells(MixedSpace<2>(
        FunctionSpace<2>(mesh, 3, 2, dirichlet_everywhere()), discontinuous_space(mesh, 1)));
    const Operator A(cells, GradientInCells(), interior_face_term(GradientOnFaces()));
    expect_matrix_equals_vmult(A);

    // The solver gives the pressure a mean of zero.
    Vector<double> u = to_device<double>(A.index_map(), noise(*A.index_map()));
    cells.zero_constrained(u);
    u.block(1).fill(0);
    expect_factors_invert(A, u);
  }
}

TEST(DiscontinuousSpace, PassesNoConstantThroughAVertex) {
  // The second square touches the first at (1, 1).
  const auto mesh = mesh_from_text<2>(
      "*NODE\n1, 0, 0\n2, 1, 0\n3, 1, 1\n4, 0, 1\n5, 2, 1\n6, 2, 2\n7, 1, 2\n"
      "*ELEMENT, TYPE=CPS4\n1, 1, 2, 3, 4\n2, 3, 5, 6, 7\n");
  Supports<2> supports;
  supports.faces.push_back({{}, [](const Point<2>& x) { return x[0] < 0.5; }});
  EXPECT_FALSE(find_free_motion(FunctionSpace<2>(mesh, 1), Motions::constants, supports));
  EXPECT_TRUE(find_free_motion(discontinuous_space(mesh, 1), Motions::constants, supports));
  supports.faces.push_back({{}, [](const Point<2>& x) { return x[0] > 1.5; }});
  EXPECT_FALSE(find_free_motion(discontinuous_space(mesh, 1), Motions::constants, supports));
}

}  // namespace discontinuous_matrices
}  // namespace sumac::testing
