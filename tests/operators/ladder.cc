// Kernels and stock forms against the assembled matrix, on each mesh of the ladder and on drawn
// ones.

#include <random>

#include "sumac/operators/helmholtz.h"
#include "sumac/physics/elasticity.h"
#include "support/kernels.h"
#include "support/operator_checks.h"

namespace sumac::testing {
namespace {

/// Calls `check(matrix_free, reference, tolerance)` with the fast paths on and off.
template <class Element, class Check>
void with_each_option(const std::string& mesh, const Check& check) {
  const auto space = ladder_space<Element>(mesh);
  const MatrixFree<Element> fast(space);
  const auto reference = reference_for(fast);
  check(fast, reference, tolerance<double>(mesh));

  SCOPED_TRACE("colored, and without the fast paths");
  MatrixFreeOptions plain;
  plain.use_coloring = true;
  plain.classify_cells = false;
  plain.overlap_communication = false;
  plain.zero_lazily = false;
  check(MatrixFree<Element>(space, plain), reference, tolerance<double>(mesh));
}

template <class Element>
void check_user_kernels(const std::string& mesh) {
  with_each_option<Element>(mesh, [](const auto& matrix_free, const auto& reference, double error) {
    Form<Element::dim> form;
    form.diffusion = wavy;
    form.mass = constant(3);
    expect_equal(Operator(matrix_free, cell_term(HelmholtzKernel{3}, coefficient(wavy))), reference,
                 form, error);

    // The Robin term is checked alone, as the cell terms would hide it on a tiny or a huge mesh.
    Form<Element::dim> boundary;
    boundary.robin = wavy;
    expect_equal(Operator(matrix_free, boundary_term({}, RobinKernel{}, coefficient(wavy))),
                 reference, boundary, error);
  });
}

template <class Element>
void check_stock_forms(const std::string& mesh) {
  with_each_option<Element>(mesh, [](const auto& matrix_free, const auto& reference, double error) {
    Form<Element::dim> form;
    form.mass = constant(3);
    expect_equal(Operator(matrix_free, mass(3)), reference, form, error);
    form.diffusion = wavy;
    expect_equal(Operator(matrix_free, helmholtz(coefficient(wavy), 3)), reference, form, error);
    form.diffusion = constant(2);
    expect_equal(Operator(matrix_free, helmholtz(2, 3)), reference, form, error);
    form.mass = nullptr;
    expect_equal(Operator(matrix_free, laplace(2)), reference, form, error);
  });
}

TEST(Operator, StockFormsAreRightInFloatOnGaussLobattoPoints) {
  using Collocated = Element<3, 2, 1, 3, float, Quadrature::gauss_lobatto>;
  const MatrixFree<Collocated> matrix_free(ladder_space<Collocated>("mixed"));
  Form<3> form;
  form.diffusion = constant(2);
  form.mass = constant(3);
  expect_equal(Operator(matrix_free, helmholtz(2, 3)), reference_for(matrix_free), form);
}

TEST(Operator, ZeroesConstrainedEntriesOnRequest) {
  using Plane = Element<2, 4>;
  const MatrixFree<Plane> matrix_free({Mesh<2>::cube(), 4, dirichlet({"xmin"})});
  auto ones = matrix_free.create_vector();
  ones.fill(1);
  matrix_free.zero_constrained(ones);
  EXPECT_EQ(ones.dot(ones), 20);
  EXPECT_THROW(FunctionSpace<2>(Mesh<2>::cube(), 4, dirichlet({})), InputError);
}

TEST(Operator, AStockDiagonalRunsNoKernelOfTheOperator) {
  using Plane = Element<2, 3, 2>;
  const Operator A(MatrixFree<Plane>({Mesh<2>::cube(), 3, 2}), helmholtz(coefficient(wavy), 3));
  const Log log;
  A.diagonal();
  EXPECT_EQ(log.event("diagonal").count, 1);
  EXPECT_EQ(log.event("helmholtz").count, 0);
}

/// Each later MatrixFree takes some of its arrays from the earlier ones.
TEST(Operator, IsRightWhileOthersLiveOnItsMesh) {
  using Plane = Element<2, 3, 2>;
  using Single = Element<2, 3, 2, 4, float>;
  Form<2> form;
  form.diffusion = constant(2);
  form.mass = constant(3);
  for (const std::string name : {"mixed", "hanging_curved", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    const auto space = ladder_space<Plane>(name);
    MatrixFreeOptions bare;
    bare.update_flags = update_nothing;
    const MatrixFree<Plane> first(space, bare);
    const MatrixFree<Plane> twin(space);
    const MatrixFree<Plane> free({space.mesh(), 3, 2});
    const MatrixFree<Element<2, 4>> finer({space.mesh(), 4});
    const MatrixFree<Single> single(space);
    expect_equal(Operator(single, helmholtz(2, 3)), reference_for(single), form);
    const auto check_user_kernel = [&](const auto& matrix_free) {
      expect_equal(
          Operator(matrix_free, cell_term(HelmholtzKernel{3}, matrix_free.tabulate(constant(2)))),
          reference_for(matrix_free), form);
    };
    check_user_kernel(twin);
    check_user_kernel(free);
    check_user_kernel(finer);
  }
}

TEST(Operator, SpacesOnOneMeshShareTheirCellsAndPrecisionsTheirOrder) {
  auto mesh = ladder_mesh<2>("mixed");
  mesh.refine(2);
  const FunctionSpace<2> space(mesh, 3, 2, dirichlet({mesh.boundary_names().front()}));
  const MatrixFree<Element<2, 3, 2>> first(space);
  const MatrixFree<Element<2, 3, 2>> twin(space);
  const MatrixFree<Element<2, 3, 2, 4, float>> single(space);
  const MatrixFree<Element<2, 4>> finer({mesh, 4});
  // The colors of several threads depend on the width of a batch.
  if (on_gpu || ExecutionSpace().concurrency() == 1) {
    EXPECT_EQ(single.domain()->order, first.domain()->order);
  }
  ASSERT_EQ(finer.n_colors(), first.n_colors());
  for (std::size_t color = 0; color < first.n_colors(); ++color) {
    const auto data = first.get_data(color);
    EXPECT_EQ(finer.get_data(color).mesh_cell.data(), data.mesh_cell.data());
    EXPECT_EQ(finer.get_data(color).shape.data(), data.shape.data());
    EXPECT_EQ(twin.get_data(color).inv_jacobian.data(), data.inv_jacobian.data());
    EXPECT_EQ(twin.get_data(color).local_to_global.data(), data.local_to_global.data());
    if (on_gpu) {
      EXPECT_EQ(single.get_data(color).local_to_global.data(), data.local_to_global.data());
    }
  }
}

struct Triple {
  template <class Cell, class Points>
  SUMAC_FUNCTION void operator()(const Cell& cell, Points k) const {
    cell.for_each_q_point([&](auto q) { k.set(q, 0, 3 * k(q)); });
  }
};

TEST(Operator, UpdateTakesInAChangedCoefficient) {
  using Plane = Element<2, 3, 2>;
  const MatrixFree<Plane> matrix_free(ladder_space<Plane>("mixed"));
  const auto k = matrix_free.tabulate(constant(2));
  Operator stock(matrix_free, helmholtz(k, 1));
  matrix_free.for_each(Triple{}, k);
  stock.update();
  Form<2> form;
  form.diffusion = constant(6);
  form.mass = constant(1);
  expect_equal(stock, reference_for(matrix_free), form);
}

/// Random numbers that are the same on each rank, and with each standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  bool flip() { return below(2) == 0; }

 private:
  std::mt19937 engine_;
};

template <int dim>
Mesh<dim> draw_mesh(Dice& dice, const std::string& name) {
  auto mesh = ladder_mesh<dim>(name);
  // The reference's own constraints are incomplete where periodic edges hang.
  if (name.find("periodic") != std::string::npos) return mesh;
  for (int round = dice.below(3); round > 0 && mesh.n_cells() < 40; --round) {
    const unsigned salt = dice.below(1000);
    std::vector<Mark> marks(mesh.n_local_cells());
    for (std::size_t cell = 0; cell < marks.size(); ++cell) {
      const auto hash = static_cast<unsigned>(std::hash<std::string>()(mesh.cell_id(cell)));
      marks[cell] = Dice(hash + salt).below(4) == 0 ? Mark::refine : Mark::keep;
    }
    mesh.adapt(marks);
  }
  return mesh;
}

template <class Element>
void check_drawn_problem(Dice& dice) {
  constexpr int dim = Element::dim;
  // Taking the names of the 2D ladder leaves out the one large mesh, which is 3D.
  const auto names = ladder_names(2);
  const std::string& name = names[dice.below(names.size())];
  SCOPED_TRACE(name);
  const auto mesh = draw_mesh<dim>(dice, name);
  Dirichlet held;
  for (const std::string& group : mesh.boundary_names())
    if (dice.flip()) held = held + dirichlet({group}, {dice.below(Element::n_components)});
  MatrixFreeOptions options;
  options.use_coloring = dice.flip();
  options.classify_cells = dice.flip();
  options.overlap_communication = dice.flip();
  options.zero_lazily = dice.flip();

  const MatrixFree<Element> matrix_free({mesh, Element::degree, Element::n_components, held},
                                        options);
  const auto reference = reference_for(matrix_free);
  Form<dim> form;
  form.diffusion = wavy;
  form.mass = constant(3);
  const double error = 4 * tolerance<double>(name);
  expect_equal(Operator(matrix_free, helmholtz(coefficient(wavy), 3)), reference, form, error);
  expect_equal(Operator(matrix_free, cell_term(HelmholtzKernel{3}, coefficient(wavy))), reference,
               form, error);
}

TEST(Operator, EqualsTheAssembledMatrixOnDrawnProblems) {
  const std::array checks{check_drawn_problem<Element<2, 4>>, check_drawn_problem<Element<2, 3, 2>>,
                          check_drawn_problem<Element<3, 3>>,
                          check_drawn_problem<Element<3, 2, 1, 4>>};
  for (unsigned seed = 0; seed < 32; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    checks[dice.below(checks.size())](dice);
  }
}

using Ladder2D = ::testing::TestWithParam<std::string>;
using Ladder3D = ::testing::TestWithParam<std::string>;

TEST_P(Ladder2D, UserKernelsEqualTheAssembledMatrix) {
  check_user_kernels<Element<2, 4>>(GetParam());
}
TEST_P(Ladder3D, UserKernelsEqualTheAssembledMatrix) {
  check_user_kernels<Element<3, 3>>(GetParam());
}
TEST_P(Ladder2D, StockFormsEqualTheAssembledMatrix) {
  check_stock_forms<Element<2, 3, 2>>(GetParam());
}
TEST_P(Ladder3D, StockFormsEqualTheAssembledMatrix) {
  check_stock_forms<Element<3, 2, 1, 4>>(GetParam());
}

TEST_P(Ladder2D, ElasticityWithMassEqualsTheAssembledMatrix) {
  using Plane = Element<2, 3, 2>;
  with_each_option<Plane>(
      GetParam(), [](const auto& matrix_free, const auto& reference, double error) {
        const auto check = [&](auto mu, const Form<2>::Coefficient& mu_at) {
          Form<2> form;
          form.lambda = constant(5);
          form.mu = mu_at;
          form.mass = constant(3);
          expect_equal(Operator(matrix_free, elasticity(5, mu, 3)), reference, form, error);
        };
        check(2.0, constant(2));
        check(matrix_free.tabulate(wavy), wavy);
      });
}

INSTANTIATE_TEST_SUITE_P(Operator, Ladder2D, ::testing::ValuesIn(ladder_names(2)),
                         parameter_as_name);
INSTANTIATE_TEST_SUITE_P(Operator, Ladder3D, ::testing::ValuesIn(ladder_names(3)),
                         parameter_as_name);

}  // namespace
}  // namespace sumac::testing
