// Kernels and stock forms against the assembled matrix, on each mesh of the ladder.

#include "sumac/operators/helmholtz.h"
#include "support/kernels.h"
#include "support/operator_checks.h"

namespace sumac::testing {
namespace {

/// `check(matrix_free, reference, tolerance)` with the fast paths on and off.
template <class Element, class Check>
void with_each_option(const std::string& mesh, const Check& check) {
  const auto space = ladder_space<Element>(mesh);
  const MatrixFree<Element> fast(space);
  const auto reference = reference_for(fast);
  check(fast, reference, tolerance<double>(mesh));

  SCOPED_TRACE("colored, without cell classes or overlap");
  MatrixFreeOptions plain;
  plain.use_coloring = true;
  plain.classify_cells = false;
  plain.overlap_communication = false;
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

    // Alone, so that it is not lost beside the cells on a tiny or a huge mesh.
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
    form.mass = nullptr;
    form.diffusion = constant(2);
    expect_equal(Operator(matrix_free, laplace(2)), reference, form, error);
  });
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

INSTANTIATE_TEST_SUITE_P(Operator, Ladder2D, ::testing::ValuesIn(ladder_names(2)),
                         parameter_as_name);
INSTANTIATE_TEST_SUITE_P(Operator, Ladder3D, ::testing::ValuesIn(ladder_names(3)),
                         parameter_as_name);

}  // namespace
}  // namespace sumac::testing
