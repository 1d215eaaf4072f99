// What a kernel can read and submit, at any degree, precision and number of points.

#include <cfenv>

#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "support/kernels.h"
#include "support/operator_checks.h"

namespace sumac::testing {
namespace {

template <class Element>
void expect_assembled_helmholtz(const HelmholtzKernel& kernel, const std::string& mesh) {
  SCOPED_TRACE("degree " + std::to_string(Element::degree));
  const MatrixFree<Element> matrix_free(ladder_space<Element>(mesh));
  Form<Element::dim> form;
  form.diffusion = wavy;
  form.mass = constant(kernel.m);
  expect_equal(Operator(matrix_free, cell_term(kernel, matrix_free.tabulate(wavy))),
               reference_for(matrix_free), form);
}

TEST(FEEvaluation, OneKernelRunsAtAnyDegreeAndPrecision) {
  const HelmholtzKernel kernel{5};
  expect_assembled_helmholtz<Element<3, 1>>(kernel, "hanging_curved");
  expect_assembled_helmholtz<Element<2, 8>>(kernel, "hanging_rotated");
  expect_assembled_helmholtz<Element<3, 2, 1, 5, float>>(kernel, "mixed");
}

TEST(FEEvaluation, TakesGaussLobattoPoints) {
  constexpr auto lobatto = Quadrature::gauss_lobatto;
  expect_assembled_helmholtz<Element<3, 3, 1, 4, double, lobatto>>({2}, "mixed");
  expect_assembled_helmholtz<Element<2, 2, 2, 3, double, lobatto>>({2}, "mixed");
  expect_assembled_helmholtz<Element<2, 1, 1, 4, float, lobatto>>({2}, "mixed");
}

// On a GPU this cell does not fit into shared memory.
TEST(FEEvaluation, TakesTwiceAsManyPointsAsNodesAtAHighDegree) {
  using Large = Element<3, 6, 1, 14>;
  const FunctionSpace<3> space(ladder_mesh<3>("single_cell"), Large::degree);
  const MatrixFree<Large> matrix_free(space);
  Form<3> form;
  form.diffusion = constant(1);
  // On this Cartesian cell, 7 points are already exact.
  expect_equal(Operator(matrix_free, LaplaceKernel{}), Reference<3>(space, 7), form);
}

struct DivergenceKernel {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(gradients);
    cell.for_each_q_point([&](auto q) { phi.submit_divergence(3 * phi.get_divergence(q), q); });
    phi.integrate(gradients);
    phi.distribute_local_to_global(dst);
  }
};

struct StrainKernel {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(gradients);
    cell.for_each_q_point(
        [&](auto q) { phi.submit_symmetric_gradient(4 * phi.get_symmetric_gradient(q), q); });
    phi.integrate(gradients);
    phi.distribute_local_to_global(dst);
  }
};

TEST(FEEvaluation, DivergenceAndStrainGiveElasticityWithHangingEdges) {
  for (const char* mesh : {"hanging", "hanging_curved"}) {
    const MatrixFree<Element<3, 2, 3>> matrix_free(
        {ladder_mesh<3>(mesh), 2, 3, dirichlet({"xmin"}) + dirichlet({"ymax"}, {1})});
    Form<3> form;
    form.lambda = constant(3);
    form.mu = constant(2);
    expect_equal(Operator(matrix_free, DivergenceKernel{}, StrainKernel{}),
                 reference_for(matrix_free), form);
  }
}

/// (x + 2 y) w / u tested with v, for a second field w.
struct QuotientKernel {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Source second) const {
    FEEvaluation u(cell);
    FEEvaluation w(cell);
    u.read_dof_values_plain(src);
    w.read_dof_values_plain(second);
    u.evaluate(values);
    w.evaluate(values);
    cell.for_each_q_point([&](auto q) {
      const auto x = cell.quadrature_point(q);
      u.submit_value((x[0] + 2 * x[1]) * w.get_value(q) / u.get_value(q), q);
    });
    u.integrate(values);
    u.distribute_local_to_global(dst);
  }
};

double sum_of(const Vector<double>& vector) {
  Vector<double> ones(vector.index_map());
  ones.fill(1);
  return vector.dot(ones);
}

// Seven cells fill no SIMD register, and the spare lanes must not divide by zero.
TEST(FEEvaluation, ReadsThePointAndASecondVector) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  mesh.refine_where([](const Point<2>& x) { return x[0] + x[1] < 0.6; });
  const FunctionSpace<2> space(mesh, 2);
  const MatrixFree<Element<2, 2>> matrix_free(space);
  auto u = matrix_free.create_vector();
  auto w = matrix_free.create_vector();
  auto dst = matrix_free.create_vector();
  interpolate(
      space, [](const Point<2>& x) { return 1 + x[0]; }, u);
  interpolate(
      space, [](const Point<2>& x) { return (1 + x[0]) * x[1]; }, w);
  std::feclearexcept(FE_ALL_EXCEPT);
  matrix_free.cell_loop(QuotientKernel{}, u, dst, w);
  EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO | FE_INVALID), 0);
  EXPECT_NEAR(sum_of(dst), 1.0 / 4 + 2.0 / 3, 1e-14);
}

struct MaterialKernel {
  int tag;
  ViewRef<const double> factors;

  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source /*src*/, Target dst) const {
    FEEvaluation phi(cell);
    const auto factor = select(cell.material() == tag, factors(0), factors(1));
    cell.for_each_q_point([&](auto q) { phi.submit_value(factor, q); });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

struct CopyKernel {
  template <class Cell, class Points>
  SUMAC_FUNCTION void operator()(const Cell& cell, Points from, Points to) const {
    cell.for_each_q_point([&](auto q) { to.set(q, 0, to(q) + from(q, 1)); });
  }
};

TEST(FEEvaluation, ReadsMaterialsAndReadsAndWritesPointData) {
  const auto mesh = Mesh<2>::read(data_file("plate_with_hole.msh"));
  const int copper = mesh.material_tag("copper");
  const MatrixFree<Element<2, 2>> matrix_free({mesh, 2});
  auto ones = matrix_free.create_vector();
  ones.fill(1);

  auto by_material = matrix_free.create_vector();
  const auto factors = detail::upload("factors", std::vector{8.0, 1.0});
  matrix_free.cell_loop(MaterialKernel{copper, factors}, ones, by_material);
  EXPECT_GT(sum_of(by_material), 2 * integral(matrix_free.space(), ones));

  const auto pairs = matrix_free.tabulate([&](const Point<2>&, int material) {
    return Tensor<double, 2>{-1, material == copper ? 8.0 : 1.0};
  });
  const auto copy = matrix_free.create_point_data();
  matrix_free.for_each(CopyKernel{}, pairs, copy);
  auto x = matrix_free.create_vector();
  auto by_points = matrix_free.create_vector();
  interpolate(
      matrix_free.space(), [](const Point<2>& point) { return point[0]; }, x);
  matrix_free.cell_loop(HelmholtzKernel{0}, x, by_points, copy);
  EXPECT_NEAR(by_points.dot(x), sum_of(by_material), 1e-11);
}

template <int dim>
void expect_divergence_theorem(const char* mesh) {
  const FunctionSpace<dim> space(ladder_mesh<dim>(mesh), 3);
  const MatrixFree<Element<dim, 3, 1, 5>> matrix_free(space);
  auto ones = matrix_free.create_vector();
  ones.fill(1);
  auto dst = ones.clone();
  Boundary(matrix_free).face_loop(GaussKernel{}, ones, dst);
  dst.add(-1, ones);
  EXPECT_NEAR(sum_of(dst) / integral(space, ones), dim, 1e-12) << mesh;
}

TEST(FEFaceEvaluation, NormalsSatisfyTheDivergenceTheorem) {
  for (const char* mesh : {"hanging_curved", "rotated_faces", "ball"}) {
    expect_divergence_theorem<2>(mesh);
    expect_divergence_theorem<3>(mesh);
  }
}

}  // namespace
}  // namespace sumac::testing
