// Kernels on faces and stock forms against the assembled matrix, on each mesh of the ladder.

#include "discontinuous/stock_matrices.h"

namespace sumac::testing::face_matrices {
namespace {

using general_form::Derivatives;

/// The meshes of the ladder, and three that are periodic in all directions:
///
/// | name | cells |
/// |---|---|
/// | own_neighbor | one, so that some ranks have none |
/// | periodic_siblings | a pair along x, of which one is refined, and so hangs on the other twice |
/// | periodic_curved | of mapping degree 2, with hanging faces |
std::vector<std::string> face_ladder_names(int dim) {
  auto names = ladder_names(dim);
  names.insert(names.end(), {"own_neighbor", "periodic_siblings", "periodic_curved"});
  return names;
}

template <int dim>
Mesh<dim> periodic_mesh(const std::string& name) {
  Point<dim> upper;
  std::array<int, dim> n_cells{};
  std::array<bool, dim> periodic{};
  for (int d = 0; d < dim; ++d) {
    upper[d] = 1;
    n_cells[d] = name == "periodic_curved" || (name == "periodic_siblings" && d == 0) ? 2 : 1;
    periodic[d] = true;
  }
  auto mesh = Mesh<dim>::box({}, upper, n_cells, periodic);
  if (name == "periodic_siblings")
    mesh.refine_where([](const Point<dim>& x) { return x[0] < 0.5; });
  if (name != "periodic_curved") return mesh;
  mesh.refine_where([](const Point<dim>& x) { return norm(x) < 0.5; });
  mesh.transform(
      [](const Point<dim>& x) {
        return x + 0.2 * (general_form::modulation(x, 1) - 2) * general_form::drift<dim>();
      },
      2);
  return mesh;
}

/// Cells near the lower corner get a material of their own.
template <int dim>
Mesh<dim> face_ladder_mesh(const std::string& name) {
  const auto names = ladder_names(dim);
  const bool is_on_ladder = std::count(names.begin(), names.end(), name) > 0;
  Mesh<dim> mesh = is_on_ladder ? ladder_mesh<dim>(name) : periodic_mesh<dim>(name);
  const auto box = mesh.bounding_box();
  mesh.add_material(
      "corner", [box](const Point<dim>& x) { return norm(x - box.lower) < 0.51 * box.diameter(); });
  return mesh;
}

/// The default options, and all switches turned. With `turns_each`, also each switch by itself.
Conditions conditions_for(const std::string& name, bool turns_each = false) {
  Conditions conditions;
  conditions.length = name == "tiny" ? 1e-10 : name == "huge" ? 1e10 : 1;
  conditions.rounding = tolerance<double>(name);
  MatrixFreeOptions all;
  for (const auto option :
       {&MatrixFreeOptions::use_coloring, &MatrixFreeOptions::classify_cells,
        &MatrixFreeOptions::overlap_communication, &MatrixFreeOptions::zero_lazily}) {
    all.*option = !(all.*option);
    if (turns_each) conditions.options.emplace_back().*option = all.*option;
  }
  conditions.options.push_back(all);
  return conditions;
}

template <class Element>
FaceReference<Element::dim> reference_on(const std::string& name) {
  const auto mesh = face_ladder_mesh<Element::dim>(name);
  const auto groups = mesh.boundary_names();
  const auto space = Element::is_discontinuous
                         ? discontinuous_space(mesh, Element::degree, Element::n_components)
                         : FunctionSpace<Element::dim>(
                               mesh, Element::degree, Element::n_components,
                               groups.size() < 2 ? Dirichlet{} : dirichlet({groups.front()}));
  return {{space},
          Element::n_points_1d,
          Element::quadrature == Quadrature::gauss ? Points::gauss : Points::gauss_lobatto};
}

template <class Element>
void expect_continuous_boundary(const std::string& name) {
  const Conditions conditions = conditions_for(name);
  FaceForm<Element::dim> form;
  form.on_boundary = general_form::boundary_integrand<Element::dim>(
      Element::n_components, conditions.length, Derivatives::all);
  expect_matrix<Element>(
      reference_on<Element>(name), conditions, form,
      boundary_term({}, general_form::FaceKernel<Derivatives::all>{conditions.length}));
}

/// The one large mesh would take seconds at a higher degree than 1.
std::vector<std::string> without_large_mesh(std::vector<std::string> names) {
  names.erase(std::remove(names.begin(), names.end(), "twisted_ring"), names.end());
  return names;
}

using FaceLadder2D = ::testing::TestWithParam<std::string>;
using FaceLadder3D = ::testing::TestWithParam<std::string>;
using LinearFaceLadder3D = ::testing::TestWithParam<std::string>;
using ContinuousFaceLadder = ::testing::TestWithParam<std::string>;

TEST_P(FaceLadder2D, UserKernelsEqualTheAssembledMatrix) {
  using Pair = OverintegratedPair2D;
  const auto reference = reference_on<Pair>(GetParam());
  expect_general_form<Pair>(reference, conditions_for(GetParam(), /*turns_each=*/true));

  // Values and normal derivatives need no `update_gradients`.
  Conditions conditions = conditions_for(GetParam());
  conditions.options.back().update_flags = update_quadrature_points;
  expect_interior_faces<Pair, Derivatives::none>(reference, conditions);
  expect_interior_faces<Pair, Derivatives::normal>(reference, conditions);
}

TEST_P(FaceLadder2D, StockFormsEqualTheAssembledMatrix) {
  using Pair = OverintegratedPair2D;
  const auto reference = reference_on<Pair>(GetParam());
  const Conditions conditions = conditions_for(GetParam(), /*turns_each=*/true);
  expect_interior_penalty<Pair>(reference, conditions);
  expect_upwind_advection<Pair>(reference, conditions);

  // Four points extrapolate a linear k exactly, as no mapping has a higher degree than 3.
  const bool is_periodic =
      GetParam().find("periodic") != std::string::npos || GetParam() == "own_neighbor";
  const double slope = is_periodic ? 0 : 0.5 / conditions.length;
  const auto k = [slope](const Point<2>& x, int material) {
    return (1 + 2 * material) * (3 + slope * x[0]);
  };
  expect_matrix<Pair>(reference, conditions, interior_penalty_form<2>(Pair::degree, k),
                      interior_penalty_laplace(coefficient(k)));
}

TEST_P(FaceLadder2D, AHighDegreeEqualsTheAssembledMatrix) {
  const auto reference = reference_on<HighDegree2D>(GetParam());
  const Conditions conditions = conditions_for(GetParam());
  expect_interior_faces<HighDegree2D, Derivatives::all>(reference, conditions);
  expect_interior_penalty<HighDegree2D>(reference, conditions);
}

TEST_P(FaceLadder3D, UserKernelsAndStockFormsEqualTheAssembledMatrix) {
  const auto reference = reference_on<Cubic3D>(GetParam());
  const Conditions conditions = conditions_for(GetParam());
  expect_general_form<Cubic3D>(reference, conditions);
  expect_interior_penalty<Cubic3D>(reference, conditions);
  expect_upwind_advection<Cubic3D>(reference, conditions);
}

TEST_P(LinearFaceLadder3D, FloatOnGaussLobattoPointsEqualsTheAssembledMatrix) {
  using Pair = CollocatedFloatPair3D;
  const auto reference = reference_on<Pair>(GetParam());
  const Conditions conditions = conditions_for(GetParam());
  expect_interior_faces<Pair, Derivatives::all>(reference, conditions);
  expect_interior_penalty<Pair>(reference, conditions);
}

TEST_P(ContinuousFaceLadder, BoundaryGradientsEqualTheAssembledMatrix) {
  expect_continuous_boundary<Element<2, 3, 2>>(GetParam());
  expect_continuous_boundary<Element<3, 2>>(GetParam());
}

TEST_P(ContinuousFaceLadder, AMixedSpaceEqualsTheAssembledMatrix) {
  const auto mesh = face_ladder_mesh<2>(GetParam());
  const auto groups = mesh.boundary_names();
  const FunctionSpace<2> pressure(mesh, 2,
                                  groups.empty() ? Dirichlet{} : dirichlet({groups.front()}));
  expect_mixed_form({{pressure, discontinuous_space(mesh, 1, 2)}, 3}, conditions_for(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Discontinuous, FaceLadder2D, ::testing::ValuesIn(face_ladder_names(2)),
                         parameter_as_name);
INSTANTIATE_TEST_SUITE_P(Discontinuous, FaceLadder3D,
                         ::testing::ValuesIn(without_large_mesh(face_ladder_names(3))),
                         parameter_as_name);
INSTANTIATE_TEST_SUITE_P(Discontinuous, LinearFaceLadder3D,
                         ::testing::ValuesIn(face_ladder_names(3)), parameter_as_name);
INSTANTIATE_TEST_SUITE_P(Discontinuous, ContinuousFaceLadder, ::testing::ValuesIn(ladder_names(2)),
                         parameter_as_name);

TEST(DiscontinuousSpace, RefusesPeriodicSidesThatAreNoTranslates) {
  const auto ring = [](double angle, bool hangs) {
    auto mesh = Mesh<2>::box({1, 0}, {2, 1}, {1, 8}, {false, true});
    if (hangs) mesh.refine_where([](const Point<2>& x) { return x[1] < 0.1; });
    mesh.transform(
        [angle](const Point<2>& x) {
          return x[0] * Point<2>{std::cos(angle * x[1]), std::sin(angle * x[1])};
        },
        2);
    return mesh;
  };
  for (const bool hangs : {false, true}) {
    EXPECT_THAT(message_of<InputError>([&] { discontinuous_space(ring(1, hangs), 1); }),
                ::testing::HasSubstr("no translation"));
    EXPECT_NO_THROW(discontinuous_space(ring(2 * std::acos(-1.0), hangs), 1));
  }
}

}  // namespace
}  // namespace sumac::testing::face_matrices
