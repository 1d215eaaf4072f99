#include "sumac/fields/adaptivity.h"

#include "coupled/polynomials.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// Splits some cells, and merges those of the quadrant at (1, 1).
std::vector<Mark> mixed_marks(const Mesh<2>& mesh) {
  const detail::MeshArrays& cells = *mesh.arrays();
  std::vector<Mark> marks;
  for (std::size_t cell = 0; cell < cells.n_cells; ++cell) {
    const double* corner = &cells.geometry_nodes[cell * cells.nodes_per_cell() * 2];
    const bool is_in_quadrant = corner[0] > 0.49 && corner[1] > 0.49;
    marks.push_back(is_in_quadrant                       ? Mark::coarsen
                    : corner[0] < 0.1 && corner[1] < 0.1 ? Mark::refine
                                                         : Mark::keep);
  }
  return marks;
}

TEST(MixedAdaptivity, CarriesAllFieldsToOneMesh) {
  const auto space = taylor_hood_space(ladder_mesh<2>("hanging"));
  auto u = polynomial_flow(space);
  auto single = polynomial_flow<float>(space);
  const Vector<double>& pressure = u.block(1);
  const MixedSpace<2> adapted = adapt(space, mixed_marks(space.mesh()), u, single);
  EXPECT_FALSE(adapted.index_map()->same_layout(*space.index_map()));
  EXPECT_EQ(adapted.field(0).mesh().arrays(), adapted.field(1).mesh().arrays());
  EXPECT_EQ(adapted.field(0).arrays()->is_dirichlet,
            taylor_hood_space(adapted.mesh()).field(0).arrays()->is_dirichlet);
  expect_polynomial_flow(adapted, u);
  expect_polynomial_flow(adapted, single);
  EXPECT_LE(l2_error(adapted.field(1), pressure, linear_pressure), tolerance<double>());

  const auto triangles = taylor_hood_space(simplex_box<2>(2));
  u = polynomial_flow(triangles);
  const std::vector<Mark> all(triangles.mesh().arrays()->n_cells, Mark::refine);
  expect_polynomial_flow(adapt(triangles, all, u), u);
}

TEST(MixedAdaptivity, CarriesPointDataAndAFieldOfAnotherSpace) {
  const auto mesh = ladder_mesh<2>("hanging");
  MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(mesh));
  auto u = polynomial_flow(matrix_free.space());
  const auto step = [](const Point<2>& x) { return x[0] < 0.5 ? 1.0 : 3.0; };
  auto history = matrix_free.field<1>().tabulate(step);
  FunctionSpace<2> other(mesh, 3, 2);
  Vector<double> w(other.index_map());
  interpolate(other, quadratic_velocity, w);

  const auto marks = mixed_marks(mesh);
  matrix_free = adapt(matrix_free, marks, u, history);
  other = adapt(other, marks, w);
  expect_polynomial_flow(matrix_free.space(), u);
  EXPECT_EQ(history.copy_to_host(), matrix_free.tabulate(step).copy_to_host());
  EXPECT_NO_THROW(history.require_domain(*matrix_free.domain()));

  // The two meshes are equal, so their spaces go together, through further adaptations too.
  const MixedSpace<2> both(other, matrix_free.space().field(1));
  Vector<double> joined(both.index_map());
  joined.block(0).copy_from(w);
  joined.block(1).copy_from(u.block(1));
  expect_polynomial_flow(adapt(both, mixed_marks(both.mesh()), joined), joined);
}

TEST(MixedAdaptivity, RefusesABlockAndChangesNothing) {
  using ::testing::HasSubstr;
  const auto space = taylor_hood_space(ladder_mesh<2>("hanging"));
  const MatrixFree<TaylorHood<2>> matrix_free(space);
  const auto marks = mixed_marks(space.mesh());
  auto u = polynomial_flow(space);
  auto alone = u.block(1).clone();
  EXPECT_THAT(message_of<UsageError>([&] { return adapt(space.field(1), marks, u.block(1)); }),
              HasSubstr("Give it the MixedSpace"));
  EXPECT_THAT(
      message_of<UsageError>([&] { return adapt(matrix_free.field<0>(), marks, u.block(0)); }),
      HasSubstr("Give it the MixedSpace"));
  EXPECT_THAT(message_of<UsageError>([&] { return adapt(space, marks, u, alone); }),
              HasSubstr("only one field"));
  expect_polynomial_flow(space, u);
}

}  // namespace
}  // namespace sumac::testing
