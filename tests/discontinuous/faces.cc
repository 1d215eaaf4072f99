// Identities that kernels on faces fulfil on any mesh.

#include "sumac/fields/interpolate.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/operators/operator.h"
#include "support/meshes.h"
#include "support/operator_checks.h"
#include "support/simplex_meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace face_identities {

using ::testing::HasSubstr;

/// Tests what is left of the value and the gradient of x + 2 y + 3 z on one side.
template <class Evaluation, class Face, class Point>
SUMAC_FUNCTION void submit_defect(Evaluation& phi, const Face& face, const Point& q) {
  auto value = phi.get_value(q);
  auto gradient = phi.get_gradient(q);
  for (int d = 0; d < Face::dim; ++d) {
    value -= (d + 1) * face.quadrature_point(q)[d];
    gradient[d] -= d + 1;
  }
  phi.submit_value(value, q);
  phi.submit_gradient(gradient, q);
}

/// Tests each side's values and gradients with themselves, less those of the linear function.
struct Defects {
  template <class Side, class Face, class Source, class Target>
  SUMAC_FUNCTION static void on_side(const Side& side, const Face& face, Source src, Target dst) {
    FEFaceEvaluation phi(side);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    face.for_each_q_point([&](auto q) { submit_defect(phi, face, q); });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }

  template <class Element, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face<Element>& face, Source src, Target dst) const {
    on_side(face, face, src, dst);
  }
  template <class Element, class Source, class Target>
  SUMAC_FUNCTION void operator()(const InteriorFace<Element>& face, Source src, Target dst) const {
    on_side(face.inner(), face, src, dst);
    on_side(face.outer(), face, src, dst);
  }
};

template <int dim>
double linear(const Point<dim>& x) {
  double sum = 0;
  for (int d = 0; d < dim; ++d) sum += (d + 1) * x[d];
  return sum;
}

template <int dim>
Vector<double> random_vector(const FunctionSpace<dim>& space, unsigned seed) {
  return to_device<double>(space.index_map(), noise(*space.index_map(), seed));
}

/// The defects of the linear function vanish, and the linear part of the kernel is symmetric.
template <class Element, class Faces>
void check_defects(const MatrixFree<Element>& cells, const Faces& faces, bool is_periodic) {
  const auto apply = [&](const Vector<double>& u) {
    Vector<double> result = cells.create_vector();
    faces.face_loop(Defects(), u, result);
    return result;
  };
  Vector<double> u = cells.create_vector();
  const Vector<double> of_zero = apply(u);
  interpolate(cells.space(), linear<Element::dim>, u);
  if (!is_periodic) {
    EXPECT_LE(apply(u).max_norm(), 1e-11 * of_zero.max_norm());
  }

  const Vector<double> v = random_vector(cells.space(), 1);
  const Vector<double> w = random_vector(cells.space(), 2);
  const Vector<double> of_v = apply(v);
  EXPECT_NEAR(w.dot(of_v) - w.dot(of_zero), v.dot(apply(w)) - v.dot(of_zero),
              1e-12 * w.l2_norm() * of_v.l2_norm());
}

template <int dim>
void check_interior_faces() {
  for (const char* name : {"cube", "sheared", "curved", "rotated_faces", "hanging",
                           "hanging_curved", "hanging_rotated", "mixed", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    const MatrixFree<DiscontinuousElement<dim, 3>> cells(
        discontinuous_space(ladder_mesh<dim>(name), 3));
    check_defects(cells, InteriorFaces(cells), name == std::string("hanging_periodic"));
  }
}

TEST(InteriorFaces, SeeALinearFunctionFromBothSidesIn2D) { check_interior_faces<2>(); }
TEST(InteriorFaces, SeeALinearFunctionFromBothSidesIn3D) { check_interior_faces<3>(); }

TEST(InteriorFaces, AreMadeAgainWhileOnlyOneRankHoldsTheOldOnes) {
  const MatrixFree<DiscontinuousElement<2, 3>> cells(
      discontinuous_space(ladder_mesh<2>("cube"), 3));
  std::optional kept = InteriorFaces(cells);
  if (mpi::rank(MPI_COMM_WORLD) > 0) kept.reset();
  check_defects(cells, InteriorFaces(cells), /*is_periodic=*/false);
}

template <class Element>
void check_boundary(const FunctionSpace<Element::dim>& space) {
  const MatrixFree<Element> cells(space);
  check_defects(cells, Boundary(cells), /*is_periodic=*/false);
}

TEST(BoundaryGradients, AreThoseOfALinearFunctionOnHypercubes) {
  check_boundary<Element<3, 2>>(FunctionSpace(ladder_mesh<3>("hanging_curved"), 2));
  check_boundary<DiscontinuousElement<2, 3>>(discontinuous_space(ladder_mesh<2>("curved"), 3));
}

template <int dim>
Mesh<dim> bent_simplices() {
  Mesh<dim> mesh = simplex_box<dim>(2);
  mesh.transform(
      [](Point<dim> x) {
        x[0] += 0.2 * x[1] * x[dim - 1];
        return x;
      },
      2);
  return mesh;
}

TEST(BoundaryGradients, AreThoseOfALinearFunctionOnSimplices) {
  check_boundary<SimplexElement<2, 3>>(FunctionSpace(bent_simplices<2>(), 3));
  check_boundary<SimplexElement<3, 2>>(FunctionSpace(bent_simplices<3>(), 2));
}

TEST(DiscontinuousSpace, GivesEachCellItsOwnNodes) {
  const Mesh<2> mesh = ladder_mesh<2>("hanging");
  const auto space = discontinuous_space(mesh, 3, 2);
  EXPECT_TRUE(space.is_discontinuous());
  EXPECT_FALSE(FunctionSpace(mesh, 3).is_discontinuous());
  EXPECT_EQ(space.n_dofs(), mesh.n_cells() * 16 * 2);
  EXPECT_EQ(space.index_map()->n_ghosts(), 0U);
}

TEST(DiscontinuousSpace, RefusesSimplicesAndTheOtherKindOfElement) {
  EXPECT_THAT(message_of<InputError>([] { discontinuous_space(simplex_box<2>(2), 1); }),
              HasSubstr("needs quadrilaterals or hexahedra"));
  const Mesh<2> mesh = ladder_mesh<2>("cube");
  EXPECT_THAT(
      message_of<UsageError>([&] { MatrixFree<Element<2, 3>>(discontinuous_space(mesh, 3)); }),
      HasSubstr("Use DiscontinuousElement"));
  EXPECT_THAT(message_of<UsageError>(
                  [&] { MatrixFree<DiscontinuousElement<2, 3>>(FunctionSpace<2>(mesh, 3, 1)); }),
              HasSubstr("make a discontinuous_space"));
}

}  // namespace face_identities
}  // namespace sumac::testing
