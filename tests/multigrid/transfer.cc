#include "multigrid/transfer.h"

#include "multigrid/solve.h"
#include "sumac/space/detail/coarsening.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

template <int dim>
struct TwoLevels {
  explicit TwoLevels(const FunctionSpace<dim>& space, int kept_degree = 1)
      : fine(space),
        coarse(space.degree() > kept_degree
                   ? detail::coarsen_degree(space, space.degree() / 2).value()
                   : detail::coarsen_mesh(space).value()),
        transfer(*fine.arrays(), *coarse.space.arrays(), coarse.cells) {}

  FunctionSpace<dim> fine;
  detail::CoarseSpace<dim> coarse;
  detail::Transfer transfer;
};

template <int dim>
void expect_adjoint(const Mesh<dim>& mesh, int degree) {
  SCOPED_TRACE("degree " + std::to_string(degree));
  const TwoLevels<dim> levels(
      {refined(mesh, degree == 1 ? 1 : 0), degree, 2, dirichlet_everywhere({1})});
  const auto v = zero_where_constrained(levels.fine, noise<float>(levels.fine, 1));
  auto u = noise<float>(levels.coarse.space);
  Vector<float> restricted(u.index_map());
  levels.transfer.restrict_defect(restricted, v);
  const double on_coarse = restricted.dot(u);

  auto prolongated = noise<float>(levels.fine, 7);
  levels.transfer.prolongate(prolongated, u);
  EXPECT_GT(prolongated.l2_norm(), 1);
  EXPECT_NEAR(prolongated.dot(v), on_coarse, 1e-5 * v.l2_norm());
}

TEST(Transfer, RestrictionIsTheTransposeOfProlongation) {
  for (const char* mesh : {"hanging_rotated", "hanging_periodic"}) {
    SCOPED_TRACE(mesh);
    for (int degree = 1; degree <= 8; ++degree) expect_adjoint(ladder_mesh<2>(mesh), degree);
    for (const int degree : {1, 2, 5}) expect_adjoint(ladder_mesh<3>(mesh), degree);
  }
}

TEST(Transfer, RestrictionIsTheTransposeOfProlongationOnSimplices) {
  auto periodic = simplex_box<3>(2);
  periodic.make_periodic("xmin", "xmax");
  for (int degree = 1; degree <= 4; ++degree) {
    expect_adjoint(simplex_box<2>(2), degree);
    expect_adjoint(periodic, degree);
  }
}

template <int dim>
void expect_exact(const Mesh<dim>& mesh, int degree, int kept_degree = 1) {
  SCOPED_TRACE("degree " + std::to_string(degree));
  const TwoLevels<dim> levels({mesh, degree, 2}, kept_degree);
  const auto polynomial = [&](const Point<dim>& x, int component) {
    if (mesh.has_simplices()) {
      const double linear = 0.5 * x[0] - 0.3 * x[1] + 0.7 * x[dim - 1] - 0.2 * component;
      return std::pow(linear, levels.coarse.space.degree()) + x[1];
    }
    double product = 1;
    for (int d = 0; d < dim; ++d)
      product *= std::pow(x[d] - 0.2 * (d + component), levels.coarse.space.degree()) + 0.5;
    return product;
  };
  const auto fine = at_nodes<float>(levels.fine, polynomial);
  auto coarse = at_nodes<float>(levels.coarse.space, polynomial);

  Vector<float> interpolated(coarse.index_map());
  fine.update_ghost_values();
  levels.transfer.interpolate(interpolated, fine);
  interpolated.add(-1, coarse);
  EXPECT_LT(interpolated.max_norm(), 3e-6);

  auto difference = noise<float>(levels.fine);
  levels.transfer.prolongate(difference, coarse);
  difference.add(-1, fine);
  EXPECT_LT(difference.max_norm(), 3e-6);
}

TEST(Transfer, KeepsPolynomialsOfTheCoarseDegree) {
  for (int degree = 1; degree <= 8; ++degree) {
    expect_exact(ladder_mesh<2>("hanging"), degree);
    expect_exact(ladder_mesh<3>(degree <= 4 ? "hanging" : "cube"), degree);
  }
}

TEST(Transfer, KeepsPolynomialsAcrossHangingNodesOfTheCoarseMesh) {
  for (const int degree : {1, 2, 3}) {
    expect_exact(refined(ladder_mesh<2>("hanging"), 1), degree, degree);
    expect_exact(refined(ladder_mesh<3>("hanging"), 1), degree, degree);
  }
}

TEST(Transfer, KeepsPolynomialsOnSimplices) {
  // A single square leaves the third rank without cells.
  const auto triangles = refined(simplex_box<2>(1), 1);
  const auto tetrahedra = refined(simplex_box<3>(2), 1);
  for (int degree = 1; degree <= 4; ++degree)
    for (const int kept_degree : {1, degree}) {
      expect_exact(triangles, degree, kept_degree);
      expect_exact(tetrahedra, degree, kept_degree);
    }
}

}  // namespace
}  // namespace sumac::testing
