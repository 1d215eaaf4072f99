// Groups that a predicate chooses.

#include "space/group_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

template <int dim>
Mesh<dim> cube_refined(int times) {
  auto mesh = Mesh<dim>::cube();
  mesh.refine(times);
  return mesh;
}

template <int dim>
void coarsen_everywhere(Mesh<dim>& mesh) {
  mesh.adapt(std::vector(mesh.n_local_cells(), Mark::coarsen));
}

/// `mesh` is the unit cube, with four cells to a side.
template <int dim>
void expect_groups_to_survive(Mesh<dim> mesh) {
  const auto on_lid = [](const Point<dim>& x) { return x[0] < 0.25 + 1e-9 && is_near(x[1], 1); };
  const auto on_line = [](const Point<dim>& x) {
    return is_near(x[0], 0.5) && is_near(x[dim - 1], 0.25);
  };
  mesh.add_boundary_group("lid", on_lid);
  mesh.add_material("layer", [](const Point<dim>& x) { return x[0] > 0.75; });
  mesh.add_node_group("line", on_line);
  const auto expect_unchanged = [&] {
    const MeshMeasures measures = mesh.measures();
    EXPECT_NEAR(measures.boundaries.back(), 0.25, 1e-13);
    EXPECT_THAT(measures.materials, ElementsAre(DoubleNear(0.25, 1e-13)));
    expect_holds_on_all_levels(mesh, "lid", on_lid);
    expect_holds_on_all_levels(mesh, "line", on_line);
  };
  expect_unchanged();
  mesh.refine();
  if (!mesh.has_simplices()) refine_scattered(mesh, 1);
  expect_unchanged();
  for (int merge = 0; merge < 4; ++merge) coarsen_everywhere(mesh);
  expect_unchanged();
}

TEST(AddedGroups, SurviveRefiningAndMerging) {
  expect_groups_to_survive(cube_refined<2>(2));
  expect_groups_to_survive(cube_refined<3>(2));
}

TEST(AddedGroups, SurviveOnSimplices) {
  auto triangles = simplex_box<2>(1);
  triangles.refine(2);
  expect_groups_to_survive(triangles);
  auto tetrahedra = simplex_box<3>(4);
  expect_groups_to_survive(tetrahedra);
}

TEST(AddedGroups, KeepOnlyTheCellsThatTheyNeed) {
  const auto n_last_cells = [](const Point<2>& pin) {
    auto mesh = cube_refined<2>(4);
    const auto is_pin = [&](const Point<2>& x) { return norm(x - pin) < 1e-9; };
    mesh.add_node_group("pin", is_pin);
    return expect_holds_on_all_levels(mesh, "pin", is_pin);
  };
  EXPECT_EQ(n_last_cells({1, 1}), 1);
  EXPECT_EQ(n_last_cells({0.5, 0}), 4);
  EXPECT_EQ(n_last_cells({1.0 / 16, 1.0 / 16}), 4 + 3 * 3);
}

TEST(AddedGroups, AskThePredicateOnlyOnceAndAfterTransformations) {
  auto mesh = cube_refined<2>(1);
  mesh.transform([](const Point<2>& x) { return 10.0 * x; });
  // The predicate holds at the centers of two of the four cells.
  double limit = 3;
  mesh.add_material("left", [&](const Point<2>& x) { return x[0] < limit; });
  limit = 0;
  mesh.refine(2);
  mesh.transform([](const Point<2>& x) { return 0.2 * x; });
  EXPECT_NEAR(mesh.measures().materials.at(0), 2, 1e-13);
}

TEST(AddedGroups, TakeAnEdgeOnlyIfItsCenterIsSelected) {
  auto mesh = Mesh<2>::cube();
  const auto at_ends = [](const Point<2>& x) { return is_near(x[0] * (1 - x[0]) + x[1], 0); };
  const auto anywhere = [](const Point<2>&) { return true; };
  mesh.add_node_group("ends", at_ends);
  mesh.add_node_group("all", anywhere);
  mesh.refine(2);
  expect_holds_on_all_levels(mesh, "ends", at_ends);
  expect_holds_on_all_levels(mesh, "all", anywhere);
}

TEST(AddedGroups, OverlapAsThoseOfAFileDo) {
  const auto original = Mesh<2>::read(data_file("gmsh/2d_v41.msh"));
  auto mesh = original;
  mesh.refine();
  mesh.add_material("same", [](const Point<2>& x) { return x[0] < 1; });
  EXPECT_EQ(mesh.material_tag("same"), mesh.material_tag("steel"));
  EXPECT_EQ(mesh.material_tag("foam"), 2);
  mesh.add_material("all", [](const Point<2>&) { return true; });
  EXPECT_THAT(mesh.material_names(), ElementsAre("steel", "foam", "same", "all"));
  EXPECT_THAT(mesh.material_tags("all"),
              ElementsAre(mesh.material_tag("foam"), mesh.material_tag("same")));
  EXPECT_EQ(mesh.material_tags(), mesh.material_tags("all"));
  EXPECT_THAT(mesh.measures().materials, Pointwise(DoubleNear(1e-10), {1.0, 1.25, 1.0, 2.25}));
  EXPECT_EQ(original.material_tag("steel"), 1);

  mesh.add_boundary_group("short", [](const Point<2>& x) { return is_near(x[1], 0) && x[0] < 1; });
  EXPECT_THAT(mesh.boundary_names(), ElementsAre("left", "right", "bottom", "top", "short"));
  EXPECT_THAT(mesh.measures().boundaries,
              Pointwise(DoubleNear(1e-10), {1.0, std::sqrt(1.25), 2.5, 2.0, 1.0}));
}

TEST(AddedGroups, PinBothImagesOfAPeriodicVertex) {
  for (const double side : {0, 1}) {
    auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {3, 3}, {true, true});
    mesh.add_node_group("pin", [&](const Point<2>& x) {
      return norm(x - Point<2>{side, side}) < 1e-9;
    });
    EXPECT_EQ(n_free_dofs(FunctionSpace<2>(mesh, 2, dirichlet({"pin"}))), 6 * 6 - 1);
  }
}

TEST(AddedGroups, RefuseBadInputAndLeaveTheMeshAsItWas) {
  auto mesh = cube_refined<2>(1);
  const auto always = [](const Point<2>&) { return true; };
  const auto never = [](const Point<2>&) { return false; };
  expect_input_error("\"a\" selects nothing", [&] { mesh.add_boundary_group("a", never); });
  expect_input_error("centers of the cells", [&] { mesh.add_material("a", never); });
  expect_input_error("the vertices", [&] { mesh.add_node_group("a", never); });
  expect_input_error("empty", [&] { mesh.add_material("", always); });
  expect_input_error("in one cell", [&] {
    mesh.add_material("a", [](const Point<2>& x) {
      return x[0] + x[1] < 1.2 || (throw InputError("in one cell"), false);
    });
  });
  mesh.add_node_group("a", always);
  mesh.add_material("a", always);
  for (const std::string name : {"a", "xmin", "1"}) {
    expect_input_error("already", [&] { mesh.add_boundary_group(name, always); });
    expect_input_error("already", [&] { mesh.add_node_group(name, always); });
  }
  expect_input_error("already", [&] { mesh.add_material("a", always); });
  EXPECT_THAT(message_of<UsageError>([&] { mesh.make_periodic("xmin", "xmax"); }),
              HasSubstr("before adding groups"));
}

}  // namespace
}  // namespace sumac::testing
