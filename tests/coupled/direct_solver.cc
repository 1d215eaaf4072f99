#include "coupled/saddle_points.h"
#include "sumac/multigrid/assemble.h"
#include "sumac/problems/nonlinear_problem.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// Couples the fields on the boundary, and not symmetrically.
struct PorousWall {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const {
    const auto& [v, p] = u;
    return PerField{(2 * p) * at.normal(), dot(v, at.normal()) * p};
  }
};

/// Compares the assembled matrix's product with `vmult`, and returns its number of entries.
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

}  // namespace
}  // namespace sumac::testing
