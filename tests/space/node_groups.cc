// The points, curves and inner faces of files.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "space/group_checks.h"

#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;

template <int dim, class Predicate>
void expect_holds_when_refined(Mesh<dim> mesh, const std::string& group, const Predicate& is_held) {
  const GlobalIndex n_roots = mesh.n_cells();
  mesh.refine();
  if (!mesh.has_simplices()) refine_scattered(mesh, 2, 0.9);
  EXPECT_EQ(expect_holds_on_all_levels(mesh, group, is_held), n_roots);
}

template <int dim>
Mesh<dim> gmsh_sample(const std::string& name) {
  return Mesh<dim>::read(data_file("gmsh/" + name + ".msh"));
}

TEST(NodeGroups, HoldThePointsCurvesAndInterfacesOfGmsh) {
  const auto in_middle = [](const auto& x) { return is_near(x[0], 1); };
  expect_holds_when_refined(gmsh_sample<2>("2d_v41_phys_point"), "probe",
                            [](const Point<2>& x) { return is_near(norm(x), 0); });
  expect_holds_when_refined(gmsh_sample<3>("3d_v41_phys_curve"), "22",
                            [](const Point<3>& x) { return is_near(x[1] + x[2], 0); });
  expect_holds_when_refined(gmsh_sample<2>("2d_v22_interface"), "interface", in_middle);
  expect_holds_when_refined(gmsh_sample<3>("3d_v41_interface"), "interface", in_middle);
}

/// Whether the first `n` coordinates are one half.
bool is_central(const double* x, int n) {
  return std::all_of(x, x + n, [](double coordinate) { return is_near(coordinate, 0.5); });
}

/// A Gmsh file of the cube in simplices. Group n has the entities that `is_central` for n.
std::string simplex_cube_with_groups(int dim) {
  const detail::CoarseMesh box = simplex_box_cells(dim, 2);
  std::string text =
      fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", box.vertices.size() / dim);
  for (std::size_t v = 0; v * dim < box.vertices.size(); ++v) {
    const double* x = &box.vertices[v * dim];
    text += fmt::format("{} {} {} {}\n", v + 1, x[0], x[1], dim == 3 ? x[2] : 0);
  }
  constexpr int types[] = {15, 1, 2, 4};
  std::string elements;
  int n_elements = 0;
  for (std::size_t first = 0; first < box.cells.size(); first += dim + 1)
    for (int n = 0; n <= dim; ++n) {
      std::vector<std::uint32_t> nodes;
      for (int v = 0; v <= dim; ++v)
        if (const std::size_t vertex = box.cells[first + v];
            is_central(&box.vertices[vertex * dim], n))
          nodes.push_back(vertex + 1);
      if (static_cast<int>(nodes.size()) == dim - n + 1)
        elements += fmt::format("{} {} 2 {} 1 {}\n", ++n_elements, types[dim - n], n,
                                fmt::join(nodes, " "));
    }
  return text + fmt::format("$EndNodes\n$Elements\n{}\n{}$EndElements\n", n_elements, elements);
}

template <int dim>
void expect_holds_in_simplices() {
  for (const Simplices simplices : {Simplices::split, Simplices::keep})
    for (int n = 1; n <= dim; ++n)
      expect_holds_when_refined(mesh_from_text<dim>(simplex_cube_with_groups(dim), simplices),
                                std::to_string(n),
                                [&](const Point<dim>& x) { return is_central(x.entries, n); });
}

TEST(NodeGroups, HoldInSplitAndKeptSimplices) {
  expect_holds_in_simplices<2>();
  expect_holds_in_simplices<3>();
}

TEST(NodeGroups, HoldInCellsThatWereSplitForTheirOrientation) {
  auto ring = detail::read_coarse_mesh(data_file("twisted_ring.msh"), MPI_COMM_SELF);
  ring.node_groups.push_back({99, "edge", {{5, 0b1100'0000}}});
  const auto vertex = [&](int v) {
    const double* x = &ring.vertices[std::size_t{3} * ring.cells[5 * 8 + v]];
    return Point<3>{x[0], x[1], x[2]};
  };
  const Mesh<3> mesh(detail::make_mesh_state(ring, MPI_COMM_WORLD));
  expect_holds_on_all_levels(mesh, "edge", [&](const Point<3>& x) {
    return is_near(norm(x - vertex(6)) + norm(x - vertex(7)), norm(vertex(6) - vertex(7)));
  });
}

TEST(NodeGroups, ComeFromAbaqusSetsThatFillNoBoundaryFace) {
  const auto mesh = mesh_from_text<2>(
      "*NODE\n1, 0, 0\n2, 1, 0\n3, 3, 0\n4, 0, 1\n5, 1, 1\n6, 3, 1\n7, 9, 9\n"
      "*ELEMENT, TYPE=CPS4\n1, 1, 2, 5, 4\n2, 2, 3, 6, 5\n"
      "*NSET, NSET=pins\n1, 5, 7\n*NSET, NSET=seam\n2, 5\n*NSET, NSET=left\n1, 4\n");
  EXPECT_THAT(mesh.boundary_names(), ElementsAre("left"));
  EXPECT_THAT(mesh.node_group_names(), ElementsAre("pins", "seam"));
  EXPECT_THAT(mesh.notes(), ElementsAre(HasSubstr("no vertex, edge or face in sets (pins)")));
  expect_holds_when_refined(mesh, "seam", [](const Point<2>& x) { return is_near(x[0], 1); });
  expect_holds_when_refined(mesh, "pins", [](const Point<2>& x) {
    return is_near(norm(x) * norm(x - Point<2>{1, 1}), 0);
  });
}

// Two squares. The tag 1 is the left side's and a point's, the points 2 and 3 include one beside
// the mesh, and the group 4 has an inner and an exterior face.
const char* const squares_with_points =
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n0 1 \"far\"\n$EndPhysicalNames\n"
    "$Nodes\n7\n1 0 0 0\n2 1 0 0\n3 2 0 0\n4 0 1 0\n5 1 1 0\n6 2 1 0\n7 9 9 0\n$EndNodes\n"
    "$Elements\n9\n1 3 2 1 1 1 2 5 4\n2 3 2 1 1 2 3 6 5\n3 1 2 1 1 1 4\n4 15 2 1 1 6\n"
    "5 15 2 2 1 7\n6 15 2 2 1 3\n7 15 2 3 1 7\n8 1 2 4 1 2 5\n9 1 2 4 1 3 6\n$EndElements\n";

TEST(NodeGroups, YieldToBoundaryGroups) {
  const auto mesh = mesh_from_text<2>(squares_with_points);
  EXPECT_THAT(mesh.boundary_names(), ElementsAre("1", "4"));
  EXPECT_THAT(mesh.node_group_names(), ElementsAre("2", "far"));
  EXPECT_THAT(mesh.notes(),
              ElementsAre(HasSubstr("Only its exterior faces"), HasSubstr("Those are left out"),
                          HasSubstr("It is ignored")));
  expect_holds_on_all_levels(mesh, "1", [](const Point<2>& x) { return is_near(x[0], 0); });
  expect_holds_on_all_levels(mesh, "4", [](const Point<2>& x) { return is_near(x[0], 2); });
  expect_holds_on_all_levels(mesh, "far",
                             [](const Point<2>& x) { return is_near(x[0] + x[1], 3); });
}

TEST(NodeGroups, ThatAGmshBoundaryHidesAreIgnoredWithANote) {
  const auto mesh = mesh_from_text<2>(
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
      "$PhysicalNames\n3\n0 7 \"fix\"\n1 1 \"fix\"\n1 2 \"fix\"\n$EndPhysicalNames\n"
      "$Nodes\n6\n1 0 0 0\n2 1 0 0\n3 2 0 0\n4 0 1 0\n5 1 1 0\n6 2 1 0\n$EndNodes\n"
      "$Elements\n6\n1 3 2 1 1 1 2 5 4\n2 3 2 1 1 2 3 6 5\n3 1 2 1 1 1 4\n4 1 2 2 1 2 5\n"
      "5 15 2 7 1 6\n6 15 2 1 1 3\n$EndElements\n");
  EXPECT_THAT(mesh.node_group_names(), ElementsAre());
  EXPECT_THAT(mesh.notes(),
              ElementsAre(AllOf(HasSubstr("1 of points is ignored"), HasSubstr("Give it a name")),
                          AllOf(HasSubstr("7 (\"fix\") of points is ignored"), HasSubstr("Rename")),
                          AllOf(HasSubstr("of inner faces is ignored"), HasSubstr("Rename"))));
  expect_holds_on_all_levels(mesh, "fix", [](const Point<2>& x) { return is_near(x[0], 0); });
}

TEST(NodeGroups, ThatAnAbaqusBoundaryHidesAreIgnoredWithANote) {
  const auto expect_hidden = [](const std::string& rest, const std::vector<std::string>& kept) {
    const auto mesh = mesh_from_text<2>(
        "*PART, NAME=P\n*NODE\n1, 0, 0\n2, 1, 0\n3, 1, 1\n4, 0, 1\n"
        "*ELEMENT, TYPE=CPS4\n1, 1, 2, 3, 4\n*END PART\n"
        "*ASSEMBLY, NAME=all\n*INSTANCE, NAME=A, PART=P\n" +
        rest + "*END ASSEMBLY\n");
    EXPECT_EQ(mesh.node_group_names(), kept);
    EXPECT_THAT(mesh.notes(),
                ::testing::Contains(AllOf(HasSubstr("is ignored"), HasSubstr("Rename"))));
    expect_holds_on_all_levels(mesh, "FIX", [](const Point<2>& x) { return is_near(x[0], 0); });
  };
  const std::string face = "*NSET, NSET=FIX\n1, 4\n*END INSTANCE\n";
  expect_hidden(face + "*INSTANCE, NAME=B, PART=P\n2, 0, 0\n*NSET, NSET=FIX\n3\n*END INSTANCE\n",
                {"B.FIX"});
  expect_hidden(face + "*NSET, NSET=fix, INSTANCE=A\n3\n", {});
  expect_hidden("*SURFACE, NAME=FIX\n1, S4\n*NSET, NSET=FIX\n3\n*END INSTANCE\n", {});
}

TEST(NodeGroups, AreLeftOutOnlyWhereTheyAreExcluded) {
  const auto mesh = mesh_from_text<2>(squares_with_points);
  const auto n_held = [&](const Dirichlet& conditions, const BoundaryGroups& groups) {
    const FunctionSpace<2> space(mesh, 1, conditions);
    return global_count(detail::owned_dirichlet_dofs(*space.arrays(), groups).size());
  };
  const Dirichlet pins = dirichlet({"1", "2", "far"});
  EXPECT_EQ(n_held(pins, BoundaryGroups{"far", "1"}.except({"far"})), 2);
  EXPECT_EQ(n_held(pins, BoundaryGroups{"far", "2"}.except({"far"})), 1);

  auto box = Mesh<2>::box({0, 0}, {2, 2}, {2, 2});
  box.add_node_group("pin", [](const Point<2>& x) { return is_near(norm(x - Point<2>{1, 1}), 0); });
  const FunctionSpace<2> space(box, 1, dirichlet({"pin", "xmin"}));
  const auto n_without = [&](const std::vector<std::string>& names) {
    return global_count(
        detail::owned_dirichlet_dofs(*space.arrays(), BoundaryGroups().except(names)).size());
  };
  EXPECT_EQ(n_without({}), 4);
  EXPECT_EQ(n_without({"pin"}), 3);
  // The two corners are on other faces too.
  EXPECT_EQ(n_without({"xmin"}), 2 + 1);
  EXPECT_EQ(n_without({"xmin", "pin"}), 2);
  EXPECT_EQ(n_free_dofs(FunctionSpace<2>(box, 1, dirichlet_except({"xmin"}))), 2);
}

template <int dim>
Mesh<dim> finer_on_the_left() {
  auto mesh = Mesh<dim>::cube();
  mesh.refine();
  mesh.refine_where([](const Point<dim>& x) { return x[0] < 0.5; });
  return mesh;
}

TEST(NodeGroups, RefuseToHoldALonePointThatHangs) {
  auto mesh = finer_on_the_left<2>();
  const auto is_pin = [](const Point<2>& x) { return is_near(norm(x - Point<2>{0.5, 0.25}), 0); };
  mesh.add_node_group("pin", is_pin);
  mesh.add_node_group("seam", [](const Point<2>& x) { return is_near(x[0], 0.5); });
  for (const int degree : {1, 3})
    expect_input_error("\"pin\" has a point at (0.5, 0.25)",
                       [&] { FunctionSpace<2>(mesh, degree, dirichlet({"pin"})); });
  expect_input_error("Refine that cell", [&] {
    FunctionSpace<2>(mesh, 1, 2, dirichlet({"seam"}, {0}) + dirichlet({"pin"}, {1}));
  });
  EXPECT_EQ(n_free_dofs(FunctionSpace<2>(mesh, 1, dirichlet({"pin", "seam"}))),
            n_free_dofs(FunctionSpace<2>(mesh, 1)) - 3);

  // At degree 2 the coarser cell has a node there. Multigrid's levels may hold more.
  const FunctionSpace<2> quadratic(mesh, 2, dirichlet({"pin"}));
  EXPECT_EQ(n_free_dofs(quadratic), n_free_dofs(FunctionSpace<2>(mesh, 2)) - 1);
  EXPECT_EQ(n_free_dofs(detail::coarsen_degree(quadratic, 1).value().space),
            n_free_dofs(FunctionSpace<2>(mesh, 1)) - 2);

  mesh.refine();
  const FunctionSpace<2> refined(mesh, 1, dirichlet({"pin"}));
  expect_holds(refined, "pin", is_pin);
  const FunctionSpace<2> level = detail::coarsen_mesh(refined).value().space;
  EXPECT_EQ(n_free_dofs(level), n_free_dofs(FunctionSpace<2>(level.mesh(), 1)) - 2);
}

TEST(NodeGroups, HoldAHangingPointOnlyOnAHeldFace) {
  auto mesh = finer_on_the_left<3>();
  mesh.add_node_group("pin", [](const Point<3>& x) {
    return is_near(norm(x - Point<3>{0.5, 0.25, 0}), 0);
  });
  expect_input_error("(0.5, 0.25, 0)", [&] { FunctionSpace<3>(mesh, 1, dirichlet({"pin"})); });
  EXPECT_EQ(n_free_dofs(FunctionSpace<3>(mesh, 1, dirichlet({"pin", "zmin"}))),
            n_free_dofs(FunctionSpace<3>(mesh, 1, dirichlet({"zmin"}))));
}

TEST(NodeGroups, CombineWithBoundariesByComponent) {
  const auto mesh = mesh_from_text<2>(squares_with_points);
  const FunctionSpace<2> space(mesh, 1, 2, dirichlet({"far", "1"}, {1}) + dirichlet({"2"}));
  const auto n_held = [&](const BoundaryGroups& groups) {
    return global_count(detail::owned_dirichlet_dofs(*space.arrays(), groups).size());
  };
  EXPECT_EQ(n_held({}), 5);
  EXPECT_EQ(n_held({"2"}), 2);
  EXPECT_EQ(n_held({"1", "far"}), 3);
  EXPECT_EQ(n_held(BoundaryGroups{"1", "far"}.except({"1"})), 1);
}

TEST(NodeGroups, AreNoPartOfTheBoundary) {
  const auto mesh = gmsh_sample<2>("2d_v41_interface");
  EXPECT_EQ(n_free_dofs(FunctionSpace<2>(mesh, 2, dirichlet_everywhere())),
            n_free_dofs(FunctionSpace<2>(mesh, 2, dirichlet(mesh.boundary_names()))));
  expect_input_error("Dirichlet conditions only", [&] { mesh.n_faces({"interface"}); });
  expect_input_error("Take it off the list",
                     [&] { FunctionSpace<2>(mesh, 1, dirichlet_except({"17"})); });
  expect_input_error("\"top\", \"interface\"",
                     [&] { FunctionSpace<2>(mesh, 1, dirichlet({"seam"})); });
}

}  // namespace
}  // namespace sumac::testing
