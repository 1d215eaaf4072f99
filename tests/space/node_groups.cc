// The points, curves and inner faces of files.

#include "space/group_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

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
