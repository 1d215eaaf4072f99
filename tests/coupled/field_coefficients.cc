#include "coupled/spaces.h"
#include "physics/checks.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/elasticity.h"
#include "sumac/physics/flow.h"
#include "sumac/physics/quantity.h"
#include "sumac/problems/detail/history.h"
#include "sumac/solvers/cg.h"
#include "support/kernels.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Bilinear = MatrixFree<Element<2, 1>>;

template <int dim, class Function>
Vector<double> interpolant(const FunctionSpace<dim>& space, const Function& function) {
  Vector<double> u(space.index_map());
  interpolate(space, function, u);
  return u;
}

template <class Number>
void expect_same_data(const PointData<Number>& actual, const PointData<Number>& expected) {
  const auto a = actual.copy_to_host();
  const auto b = expected.copy_to_host();
  ASSERT_EQ(a.size(), b.size());
  double difference = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    difference += std::abs(a[i] - b[i]) / (1 + std::abs(b[i]));
  EXPECT_LE(difference, (std::is_same_v<Number, float> ? 1e-6 : 1e-13) * a.size());
}

struct CopyEntries {
  int n_entries;

  template <class Batch, class From, class To>
  SUMAC_FUNCTION void operator()(const Batch& batch, From from, To to) const {
    batch.for_each_q_point([&](auto q) {
      for (int k = 0; k < n_entries; ++k) to.set(q, k, from(q, k));
    });
  }
};

/// A field of two components that is a polynomial of `power`, 1 or 2, in space.
template <class Element>
void expect_exact_field(const Mesh<Element::dim>& mesh, int degree, int power) {
  constexpr int dim = Element::dim;
  const auto value = [=](const Point<dim>& x) {
    return Point<2>{1 + x[0] * (power == 2 ? x[dim - 1] : 3), x[1] - 2 * x[dim - 1]};
  };
  const auto gradient = [=](const Point<dim>& x) {
    Matrix<double, 2, dim> result{};
    result[0][0] = power == 2 ? x[dim - 1] : 3;
    result[0][dim - 1] = power == 2 ? x[0] : 0;
    result[1][1] = 1;
    result[1][dim - 1] -= 2;
    return result;
  };
  const auto both = [&](const Point<dim>& x) {
    Tensor<double, 2 + 2 * dim> all;
    for (int k = 0; k < 2; ++k) all[k] = value(x)[k];
    for (int k = 0; k < 2 * dim; ++k) all[2 + k] = gradient(x)[k / dim][k % dim];
    return all;
  };
  // The smaller block has no room for ghosts, and the hanging entries are wrong on purpose.
  const FunctionSpace<dim> space(mesh, degree, 2, dirichlet_everywhere());
  const MixedSpace mixed(space, FunctionSpace<dim>(mesh, degree, 3));
  Vector<double> u(mixed.index_map());
  interpolate(space, value, u.block(0));
  const detail::DeviceConstraints<double> hanging(*FunctionSpace<dim>(mesh, degree, 2).arrays());
  hanging.fill_constrained(u.block(0), 1e3);

  const auto check = [&](const auto& where) {
    const auto compare = [&](const auto& field, const auto& exact) {
      const auto expected = where.tabulate(exact);
      const auto actual = where.create_point_data(expected.n_entries());
      where.for_each(CopyEntries{expected.n_entries()}, field, actual);
      expect_same_data(actual, expected);
    };
    compare(coefficient(space, u.block(0)), value);
    compare(coefficient(space, u.block(0), gradients), gradient);
    compare(coefficient(space, u.block(0), values | gradients), both);
  };
  const MatrixFree<Element> matrix_free{FunctionSpace<dim>(mesh, Element::degree)};
  check(matrix_free);
  check(Boundary(matrix_free));
}

TEST(FieldCoefficient, HasTheExactValuesAndGradientsOnCellsAndFaces) {
  for (const char* name : {"single_cell", "sheared", "hanging", "hanging_rotated"})
    expect_exact_field<Element<2, 1>>(ladder_mesh<2>(name), 2, 2);
  expect_exact_field<Element<2, 1>>(ladder_mesh<2>("curved"), 6, 2);
  expect_exact_field<Element<2, 1, 1, 5, float>>(ladder_mesh<2>("hanging"), 1, 2);
  expect_exact_field<Element<2, 1, 1, 5, float>>(Mesh<2>::box({0, 0}, {1, 2}, {21, 19}), 1, 2);
  expect_exact_field<Element<3, 1>>(ladder_mesh<3>("hanging_curved"), 2, 1);
  expect_exact_field<Element<3, 1>>(ladder_mesh<3>("rotated_faces"), 3, 2);
  expect_exact_field<SimplexElement<2, 1>>(simplex_box<2>(3), 3, 2);
  expect_exact_field<SimplexElement<3, 1>>(simplex_box<3>(2), 2, 2);
}

/// A field that changes from one function to another, both of which its space holds.
struct ChangingField {
  static double before(const Point<2>& x) { return 1 + x[0] * x[1]; }
  static double after(const Point<2>& x) { return 3 - x[0] * x[0]; }

  Mesh<2> mesh = ladder_mesh<2>("hanging");
  FunctionSpace<2> space{mesh, 2, dirichlet_everywhere()};
  Vector<double> vector = interpolant(space, &before);

  auto field() const { return coefficient(space, vector); }
  void change() { interpolate(space, &after, vector); }
};

void expect_same_result(const Operator<double>& A, const Operator<double>& B) {
  const auto x = random_vector(A.index_map(), 0, 1);
  Vector<double> a(A.index_map());
  Vector<double> b(A.index_map());
  A.vmult(a, x);
  B.vmult(b, x);
  EXPECT_LE(relative_difference(a, b.copy_to_host()), tolerance<double>());
}

void expect_same_result(const Residual<double>& F, const Residual<double>& G) {
  const auto x = random_vector(F.index_map(), 0, 1);
  Vector<double> f(F.index_map());
  Vector<double> g(F.index_map());
  F.evaluate(f, x);
  G.evaluate(g, x);
  EXPECT_LE(relative_difference(f, g.copy_to_host()), tolerance<double>());
}

struct Conduction {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const {
    return (at.coefficient() + u * u) * grad_u;
  }
};

TEST(FieldCoefficient, IsReadInEachCallOfAKernel) {
  ChangingField k;
  const Bilinear matrix_free{FunctionSpace<2>(k.mesh, 1)};
  const auto kernels = [&](const auto& c) {
    return Operator(matrix_free, cell_term(HelmholtzKernel{2}, c),
                    boundary_term({"xmax", "ymin"}, RobinKernel(), c));
  };
  const auto A = kernels(k.field());
  expect_same_result(A, kernels(coefficient(&k.before)));
  k.change();
  const auto expected = kernels(coefficient(&k.after));
  expect_same_result(A, expected);

  const auto x = random_vector(A.index_map(), 0, 1);
  auto by_loops = matrix_free.create_vector();
  auto y = matrix_free.create_vector();
  matrix_free.cell_loop(HelmholtzKernel{2}, x, by_loops, k.field());
  Boundary(matrix_free, {"xmax", "ymin"}).face_loop(RobinKernel(), x, by_loops, k.field());
  expected.vmult_plain(y, x);
  EXPECT_LE(relative_difference(by_loops, y.copy_to_host()), tolerance<double>());
}

/// `terms(c)` gives a tuple of terms with the coefficient c.
template <class Element, class Terms>
void expect_to_follow(ChangingField& k, const MatrixFree<Element>& matrix_free,
                      const Terms& terms) {
  const auto u = random_vector(matrix_free.space().index_map(), 0, 1, 6);
  const auto F_with = [&](const auto& c) {
    return std::apply([&](const auto&... t) { return Residual(matrix_free, t...); }, terms(c));
  };
  const auto J_with = [&](const auto& c) {
    return std::apply([&](const auto&... t) { return Operator(matrix_free, jacobian(t, u)...); },
                      terms(c));
  };
  const auto F = F_with(k.field());
  auto J = J_with(k.field());
  expect_same_result(F, F_with(coefficient(&k.before)));
  k.change();
  expect_same_result(F, F_with(coefficient(&k.after)));
  expect_same_result(J, J_with(coefficient(&k.before)));
  J.update();
  expect_same_result(J, J_with(coefficient(&k.after)));
}

TEST(FieldCoefficient, IsReadInEachResidualAndEachUpdateOfAJacobian) {
  ChangingField k;
  expect_to_follow(k, Bilinear{FunctionSpace<2>(k.mesh, 1)}, [](const auto& c) {
    return std::tuple(helmholtz(c, c), physics(Conduction(), c), robin({"xmax"}, c, c), load(c));
  });
}

TEST(FieldCoefficient, ServesTheStockTermsOfElasticityAndFlow) {
  ChangingField k;
  const MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(k.mesh));
  expect_to_follow(k, matrix_free, [](const auto& c) {
    return std::tuple(navier_stokes(c, c), on_field<0>(elasticity(c, c)));
  });
}

struct Accumulate {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& /*at*/) const {
    return u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto next_history(const U& /*u*/, const Gradient& /*grad_u*/, const At& at) const {
    return at.coefficient(0) + at.coefficient(1);
  }
};

struct FirstCoefficient {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    return at.coefficient();
  }
};

TEST(FieldCoefficient, IsReadInEachQuantityAndEachStepOfAHistory) {
  ChangingField k;
  const Bilinear matrix_free{FunctionSpace<2>(k.mesh, 1)};
  const auto u = matrix_free.create_vector();
  const auto history = matrix_free.create_point_data();
  const detail::HistoryUpdates updates(matrix_free, physics(Accumulate(), history, k.field()));
  const auto value = quantity(FirstCoefficient(), k.field());

  updates.apply(u, 0);
  EXPECT_NEAR(integral(matrix_free, value), 1.25, 1e-13);
  k.change();
  updates.apply(u, 0);
  EXPECT_NEAR(integral(matrix_free, value), 8.0 / 3, 1e-13);
  EXPECT_NEAR(integral(Boundary(matrix_free, {"xmax"}), value), 2, 1e-13);
  EXPECT_NEAR(integral(matrix_free, quantity(FirstCoefficient(), history)), 1.25 + 8.0 / 3, 1e-13);
}

struct Square {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    return at.coefficient(0, 0) * at.coefficient(0, 0) +
           at.coefficient(0, 1) * at.coefficient(0, 1);
  }
};

TEST(FieldCoefficient, HonorsPeriodicityAndTheConstraintsOfDealii) {
  for (const auto& space :
       {FunctionSpace<2>(ladder_mesh<2>("hanging_periodic"), 2, 2), hanging_space_from_dealii()}) {
    const auto u = to_device<float>(space.index_map(), noise(*space.index_map()));
    const MatrixFree<Element<2, 2, 2>> matrix_free(space);
    EXPECT_NEAR(std::sqrt(integral(matrix_free, quantity(Square(), coefficient(space, u)))),
                l2_norm(space, u), 1e-12);
  }
}

// Only the walls hold the solution. Their coefficient differs from wall to wall, and is negative
// just inside them, so a level that took it from the wrong place would be far off or indefinite.
template <class Element>
void expect_flat_iterations(Mesh<2> mesh, bool refines_locally) {
  std::vector<int> counts;
  for (int round = 0; round < 2; ++round) {
    mesh.refine(2);
    auto graded = mesh;
    if (refines_locally) graded.refine_where([](const Point<2>& x) { return x[0] + x[1] < 0.7; });
    const FunctionSpace<2> space(graded, 3);
    Vector<double> k(space.index_map());
    k.fill(1);
    Vector<double> r = k.clone();
    const MatrixFree<Element> matrix_free{FunctionSpace<2>(graded, 2)};
    const auto cells = laplace(coefficient(space, k));
    const auto left = jacobian(robin({"xmin"}, coefficient(space, r), 0.0));
    const auto right = boundary_term({"xmax"}, RobinKernel(), coefficient(space, r));
    MultigridOptions options;
    options.max_direct_dofs = 20;
    Operator A(matrix_free, cells, left, right);
    Multigrid multigrid(options, matrix_free, cells, left, right);
    EXPECT_GE(multigrid.level_sizes().size(), 4U);

    interpolate(
        space, [](const Point<2>& x) { return std::exp(5 * x[0] * x[1]); }, k);
    interpolate(
        space, [](const Point<2>& x) { return 0.01 + x[0] * (3 - 1e3 * (1 - x[0])); }, r);
    A.update();
    multigrid.update();
    auto x = matrix_free.create_vector();
    const auto result =
        CG<double>({1e-8}).solve(A, x, load_vector(matrix_free, load(1.0)), multigrid);
    result.require_success();
    counts.push_back(result.iterations);
  }
  EXPECT_LE(counts[0], 9);
  EXPECT_LE(counts[1], counts[0] + 1);
}

TEST(FieldCoefficient, KeepsTheIterationsOfMultigridFlat) {
  expect_flat_iterations<Element<2, 2>>(Mesh<2>::box({0, 0}, {1, 1}, {3, 3}), true);
  expect_flat_iterations<SimplexElement<2, 2>>(simplex_box<2>(3), false);
}

TEST(FieldCoefficient, RefusesAnotherLayoutAnotherMeshAndTooManyEntries) {
  ChangingField k;
  const Bilinear matrix_free{FunctionSpace<2>(k.mesh, 1)};
  const auto other = matrix_free.create_vector();
  EXPECT_THAT(message_of<UsageError>([&] { coefficient(k.space, other); }),
              HasSubstr("The vector of coefficient(space, vector) has another layout"));

  auto moved = k.mesh;
  moved.transform([](const Point<2>& x) { return 2.0 * x; });
  const Bilinear elsewhere{FunctionSpace<2>(moved, 1)};
  EXPECT_THAT(message_of<UsageError>([&] { Residual(elsewhere, load(k.field())); }),
              HasSubstr("on another mesh"));
  EXPECT_THAT(message_of<UsageError>([&] {
                Operator(matrix_free,
                         helmholtz(coefficient(k.space, k.vector, gradients), k.field()));
              }),
              HasSubstr("scalar coefficients"));

  const Residual F(matrix_free, load(k.field()));
  k.vector = other.clone();
  auto r = matrix_free.create_vector();
  EXPECT_THAT(message_of<UsageError>([&] { F.evaluate(r, other); }), HasSubstr("another layout"));
}

}  // namespace
}  // namespace sumac::testing
