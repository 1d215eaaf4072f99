#include "sumac/operators/interior_penalty.h"

#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/jacobian.h"
#include "sumac/physics/residual.h"
#include "sumac/physics/weak_dirichlet.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/jacobi.h"
#include "support/operator_checks.h"

namespace sumac::testing {
namespace interior_penalty {

using ::testing::HasSubstr;

/// The k of two materials, for kernels and for the host.
template <class Value>
SUMAC_FUNCTION Value k_of(Value material, int tag, double contrast) {
  if constexpr (std::is_arithmetic_v<Value>)
    return material == tag ? 1.5 * contrast : 1.5;
  else
    return select(material == tag, 1.5 * contrast, 1.5);
}

/// The face terms as a user would write them.
struct PlainFaces {
  int tag;
  double contrast;

  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    FEFaceEvaluation inner(face.inner());
    FEFaceEvaluation outer(face.outer());
    inner.read_dof_values(src);
    outer.read_dof_values(src);
    inner.evaluate(values | gradients);
    outer.evaluate(values | gradients);
    const auto inner_k = k_of(face.inner().material(), tag, contrast);
    const auto outer_k = k_of(face.outer().material(), tag, contrast);
    const auto k = 2 / (1 / inner_k + 1 / outer_k);
    face.for_each_q_point([&](auto q) {
      constexpr int p = Face::Element::degree;
      const auto penalty =
          2 * p * (p + 1) / (inner_k + outer_k) *
          (outer_k / face.inner().cell_size(q) + inner_k / face.outer().cell_size(q));
      const auto jump = inner.get_value(q) - outer.get_value(q);
      const auto mean = 0.5 * (inner.get_normal_derivative(q) + outer.get_normal_derivative(q));
      inner.submit_value(k * (penalty * jump - mean), q);
      outer.submit_value(k * (mean - penalty * jump), q);
      inner.submit_normal_derivative(-0.5 * k * jump, q);
      outer.submit_normal_derivative(-0.5 * k * jump, q);
    });
    inner.integrate(values | gradients);
    outer.integrate(values | gradients);
    inner.distribute_local_to_global(dst);
    outer.distribute_local_to_global(dst);
  }
};

struct PlainWalls {
  int tag;
  double contrast;
  /// The component that the walls hold. A negative number means all.
  int component = -1;

  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    FEFaceEvaluation phi(face);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    const auto k = k_of(face.material(), tag, contrast);
    face.for_each_q_point([&](auto q) {
      constexpr int p = Face::Element::degree;
      constexpr int n = Face::n_components;
      auto u = phi.get_value(q);
      auto flux = k * (2 * p * (p + 1) / face.cell_size(q) * u - phi.get_normal_derivative(q));
      for (int c = 0; c < n; ++c)
        if (component >= 0 && c != component)
          detail::component<n>(c, u) = detail::component<n>(c, flux) = 0;
      phi.submit_value(flux, q);
      phi.submit_normal_derivative(-k * u, q);
    });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

template <int dim>
auto k_by_material(int tag, double contrast) {
  return coefficient(
      [=](const Point<dim>& /*x*/, int material) { return k_of<double>(material, tag, contrast); });
}

template <class Element, class Form>
auto plain_operator(const MatrixFree<Element>& matrix_free, const Form& cells, int tag = -1,
                    double contrast = 1) {
  return Operator(matrix_free, cells, interior_face_term(PlainFaces{tag, contrast}),
                  boundary_term({}, PlainWalls{tag, contrast}));
}

template <class Number>
Vector<Number> random_vector(const Operator<Number>& A, int seed = 1) {
  return to_device<Number>(A.index_map(), noise(*A.index_map(), seed));
}

template <class Number>
std::vector<double> on_host(const Vector<Number>& vector) {
  const auto entries = vector.copy_to_host();
  return {entries.begin(), entries.end()};
}

template <class Number>
void expect_same(const Operator<Number>& actual, const Operator<double>& expected,
                 double allowed = tolerance<Number>()) {
  Vector<double> product(expected.index_map());
  expected.vmult(product, random_vector(expected));
  expect_product_and_diagonal(actual, noise(*actual.index_map()), on_host(product),
                              on_host(expected.diagonal()), allowed);
}

/// The ladder, and boxes whose cells are their own neighbors along y.
template <int dim>
Mesh<dim> named_mesh(const std::string& name) {
  if (name != "thin" && name != "thin_bent") return ladder_mesh<dim>(name);
  Point<dim> upper;
  std::array<int, dim> n_cells;
  for (int d = 0; d < dim; ++d) {
    upper[d] = 1 + d;
    n_cells[d] = d == 1 ? 1 : 3;
  }
  auto mesh = Mesh<dim>::box({}, upper, n_cells, {false, true});
  if (name == "thin_bent")
    mesh.transform([](Point<dim> x) {
      x[1] += 0.3 * x[0] * x[0];
      return x;
    });
  return mesh;
}

constexpr std::array mesh_names{
    "single_cell", "stretched",     "sheared",          "curved",
    "mixed",       "rotated_faces", "hanging",          "hanging_rotated",
    "periodic",    "thin",          "hanging_periodic", "thin_bent"};

using Plane = DiscontinuousElement<2, 3>;
using Solid = DiscontinuousElement<3, 2, 1, 4>;

template <class Element>
void check_against_plain_kernels() {
  constexpr int dim = Element::dim;
  for (const char* name : mesh_names) {
    SCOPED_TRACE(name);
    auto mesh = named_mesh<dim>(name);
    const double middle = 0.55 * mesh.bounding_box().upper[0];
    mesh.add_material("left", [=](const Point<dim>& x) { return x[0] < middle; });
    const int tag = mesh.material_tag("left");
    const auto space = discontinuous_space(mesh, Element::degree);
    const MatrixFree<Element> bare(space, {update_nothing});
    const MatrixFree<Element> full(space);
    const auto uniform = k_by_material<dim>(-1, 1);
    const auto layered = k_by_material<dim>(tag, 40);
    expect_same(Operator(bare, interior_penalty_laplace(1.5)),
                plain_operator(full, laplace(uniform)));
    expect_same(Operator(bare, interior_penalty_laplace(layered)),
                plain_operator(full, laplace(layered), tag, 40));
  }
}

TEST(InteriorPenalty, EqualsPlainKernelsIn2D) { check_against_plain_kernels<Plane>(); }
TEST(InteriorPenalty, EqualsPlainKernelsIn3D) { check_against_plain_kernels<Solid>(); }

TEST(InteriorPenalty, WorksInFloat) {
  for (const char* name : {"stretched", "mixed", "hanging_periodic", "tiny", "huge"}) {
    SCOPED_TRACE(name);
    const auto space = discontinuous_space(ladder_mesh<2>(name), 3);
    const auto form = interior_penalty_laplace(1.5);
    expect_same(Operator(MatrixFree<Plane::WithNumber<float>>(space), form),
                Operator(MatrixFree<Plane>(space), form));
  }
}

TEST(InteriorPenalty, HoldsTheNamedComponentsOnTheNamedWalls) {
  const MatrixFree<DiscontinuousElement<2, 1, 2, 3>> matrix_free(
      discontinuous_space(ladder_mesh<2>("mixed"), 1, 2));
  const auto walls = dirichlet({"ymin"}) + dirichlet({"ymax", "xmax"}, {1});
  expect_same(Operator(matrix_free, interior_penalty_laplace(1.5, walls)),
              Operator(matrix_free, laplace(1.5), interior_face_term(PlainFaces{-1, 1}),
                       boundary_term({"ymin"}, PlainWalls{-1, 1}),
                       boundary_term({"ymax", "xmax"}, PlainWalls{-1, 1, 1})));
}

TEST(InteriorPenalty, IsNitschesMethodOnAContinuousSpace) {
  for (const char* name : {"mixed", "hanging_curved", "periodic"}) {
    SCOPED_TRACE(name);
    const MatrixFree<Element<2, 2>> matrix_free(FunctionSpace<2>(ladder_mesh<2>(name), 2));
    expect_same(Operator(matrix_free, interior_penalty_laplace(1.5)),
                Operator(matrix_free, laplace(1.5), boundary_term({}, PlainWalls{-1, 1})));
  }
}

TEST(InteriorPenalty, AddsToOtherFormsAndFollowsItsVariable) {
  const MatrixFree<Plane> matrix_free(discontinuous_space(ladder_mesh<2>("mixed"), 3));
  double k = 7;
  const auto form = interior_penalty_laplace(std::cref(k));
  Operator twice(matrix_free, form, form);
  k = 0.75;
  twice.update();
  expect_same(twice, Operator(matrix_free, interior_penalty_laplace(1.5)));
}

TEST(InteriorPenalty, HasLocalPartsWithTheSameSum) {
  const MatrixFree<Plane> matrix_free(discontinuous_space(ladder_mesh<2>("hanging_periodic"), 3));
  const MatrixFree<Plane> with_walls(discontinuous_space(ladder_mesh<2>("mixed"), 3));
  for (const auto& cells : {matrix_free, with_walls}) {
    double k = 7;
    Operator A(cells, interior_penalty_laplace(std::cref(k)));
    auto parts = A.terms()[0]->local_parts();
    // The parts follow the operator's last update, and not the variable.
    k = 1.5;
    A.update();
    k = 3;
    for (const auto& part : parts) part->update();
    std::vector<const detail::Term<double>*> terms(A.terms().begin() + 1, A.terms().end());
    for (const auto& part : parts) terms.push_back(part.get());
    auto sum = cells.create_vector();
    auto product = cells.create_vector();
    detail::run_terms(terms.data(), terms.size(), sum, random_vector(A));
    A.vmult(product, random_vector(A));
    EXPECT_LE(relative_difference(sum, on_host(product)), tolerance<double>());
  }
}

/// How far the nodal values of `exact` are from solving the equation, relative to its load.
template <class Element, class K, class Exact, class... Loads>
double defect(const Mesh<Element::dim>& mesh, const K& k, const Exact& exact,
              const Loads&... loads) {
  const MatrixFree<Element> matrix_free(discontinuous_space(mesh, Element::degree));
  const auto form = interior_penalty_laplace(k);
  const auto data = weak_dirichlet(form, coefficient(exact));
  auto u = matrix_free.create_vector();
  auto r = matrix_free.create_vector();
  interpolate(matrix_free.space(), exact, u);
  Residual(matrix_free, form, data, loads...).evaluate(r, u);
  return r.max_norm() / load_vector(matrix_free, data, loads...).max_norm();
}

TEST(InteriorPenalty, SolvesLayersExactly) {
  const auto k = coefficient([](const Point<2>& x) { return x[0] < 0.5 ? 1.0 : 1000.0; });
  const auto exact = [](const Point<2>& x) {
    return (x[0] - 0.5) * (x[0] < 0.5 ? 1 : 1e-3) + 1e-3 * x[1];
  };
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {4, 4});
  EXPECT_LE(defect<Plane>(mesh, k, exact), 1e-12);
  mesh.refine_where([](const Point<2>& x) { return (x[0] < 0.5) == (x[1] < 0.5); });
  EXPECT_LE(defect<Plane>(mesh, k, exact), 1e-12);
}

template <class Element>
void check_varying_k(const char* name) {
  constexpr int dim = Element::dim;
  const auto k = [](const Point<dim>& x) { return 4 + x[0] + 2 * x[1] + (dim - 2) * x[dim - 1]; };
  const auto exact = [](const Point<dim>& x) { return x[0] - 3 * x[1]; };
  EXPECT_LE(defect<Element>(ladder_mesh<dim>(name), coefficient(k), exact, load(5.0)), 1e-12)
      << name;
}

TEST(InteriorPenalty, IsConsistentWhereKVaries) {
  for (const char* name : {"sheared", "hanging", "hanging_rotated"}) check_varying_k<Plane>(name);
  for (const char* name : {"hanging", "hanging_rotated"}) check_varying_k<Solid>(name);
}

TEST(InteriorPenalty, StaysSymmetricAndPositiveWhereKJumpsWithinCells) {
  const MatrixFree<Plane> matrix_free(discontinuous_space(ladder_mesh<2>("hanging"), 3));
  const auto k = matrix_free.tabulate(
      [](const Point<2>& x) { return std::sin(37 * x[0]) * std::cos(29 * x[1]) > 0 ? 1.0 : 1e3; });
  const Operator A(matrix_free, interior_penalty_laplace(k));
  const auto b = random_vector(A, 2);
  auto x = random_vector(A);
  auto Ab = matrix_free.create_vector();
  auto Ax = matrix_free.create_vector();
  A.vmult(Ab, b);
  A.vmult(Ax, x);
  EXPECT_NEAR(b.dot(Ax), x.dot(Ab), 1e-13 * b.l2_norm() * Ax.l2_norm());

  // CG stops at the first direction of negative curvature.
  x.fill(0);
  const auto result = CG({1e-10}).solve(A, x, b, Jacobi(A.diagonal()));
  EXPECT_NO_THROW(result.require_success());
}

TEST(InteriorPenalty, ALargerPenaltyKeepsSkewedCellsDefinite) {
  auto mesh = ladder_mesh<2>("mixed");
  mesh.refine(2);
  const MatrixFree<DiscontinuousElement<2, 1, 2, 3>> matrix_free(discontinuous_space(mesh, 1, 2));
  const auto is_solved = [&](double factor) {
    const Operator A(matrix_free, interior_penalty_laplace(1.0, dirichlet_everywhere(), factor));
    auto x = matrix_free.create_vector();
    return CG({1e-10}).solve(A, x, random_vector(A)).converged();
  };
  EXPECT_FALSE(is_solved(1));
  EXPECT_TRUE(is_solved(2));
}

TEST(InteriorPenalty, ScalesThePenaltyOnAllPaths) {
  const MatrixFree<Plane> matrix_free(discontinuous_space(ladder_mesh<2>("mixed"), 3));
  const auto with = [](const auto& k, double factor) {
    return interior_penalty_laplace(k, dirichlet_everywhere(), factor);
  };
  // The form is linear in k, and in k times the factor.
  const Operator sum(matrix_free, with(0.75, 1), with(0.75, 5));
  expect_same(Operator(matrix_free, with(1.5, 3)), sum);
  expect_same(Operator(matrix_free, with(k_by_material<2>(-1, 1), 3)), sum);
  EXPECT_THAT(message_of<InputError>([&] { Operator(matrix_free, with(1.0, 0)); }),
              HasSubstr("penalty_factor"));
}

TEST(InteriorPenalty, ConvergesAtFullOrderOnCurvedCells) {
  const auto exact = [](const Point<2>& x) { return std::sin(2 * x[0] + x[1]); };
  const auto k = [](const Point<2>& x) { return std::exp(x[0]); };
  const auto f = [&](const Point<2>& x) {
    return k(x) * (5 * exact(x) - 2 * std::cos(2 * x[0] + x[1]));
  };
  const auto form = interior_penalty_laplace(coefficient(k));
  const auto data = weak_dirichlet(form, coefficient(exact));
  auto mesh = ladder_mesh<2>("hanging_curved");
  double errors[2];
  for (double& error : errors) {
    mesh.refine();
    const MatrixFree<Plane> matrix_free(discontinuous_space(mesh, 3));
    const Operator A(matrix_free, form, jacobian(data));
    auto u = matrix_free.create_vector();
    CG({1e-12})
        .solve(A, u, load_vector(matrix_free, data, load(coefficient(f))), Jacobi(A.diagonal()))
        .require_success();
    error = l2_error(matrix_free.space(), u, exact);
  }
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 4, 0.25);
}

TEST(InteriorPenalty, RefusesBadWallsAndCoefficients) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  mesh.add_node_group("corner", [](const Point<2>& x) { return norm(x) < 1e-9; });
  const MatrixFree<Plane> matrix_free(discontinuous_space(mesh, 3));
  const auto refusal = [&](const auto& k, const Dirichlet& walls) {
    return message_of<InputError>(
        [&] { Operator(matrix_free, interior_penalty_laplace(k, walls)); });
  };
  EXPECT_THAT(refusal(1.0, dirichlet({"corner"})), HasSubstr("integral over boundary faces"));
  EXPECT_THAT(refusal(1.0, dirichlet({"roof"})), HasSubstr("roof"));
  EXPECT_THAT(refusal(1.0, dirichlet({"xmin"}, {1})), HasSubstr("component 1"));
  EXPECT_THAT(refusal(coefficient([](const Point<2>& x) { return x[0] - 0.1; }), {}),
              HasSubstr("must be positive"));
  EXPECT_THAT(
      message_of<UsageError>([&] {
        load_vector(matrix_free, weak_dirichlet(interior_penalty_laplace(), Point<2>{1, 2}));
      }),
      HasSubstr("has 2 entries, but needs 1"));
}

}  // namespace interior_penalty
}  // namespace sumac::testing
