#include <cmath>

#include "sumac/mesh/any_mesh.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

TEST(MeshMeasures, OfALocallyRefinedBox) {
  auto mesh = Mesh<3>::box({1, -1, 0}, {3, 2, 6}, {2, 1, 1});
  mesh.refine_where([](const Point<3>& center) { return center[0] < 2; });
  const BoundingBox<3> box = mesh.bounding_box();
  EXPECT_THAT(box.lower.entries, ElementsAre(1, -1, 0));
  EXPECT_THAT(box.upper.entries, ElementsAre(3, 2, 6));
  EXPECT_DOUBLE_EQ(box.diameter(), 7);
  EXPECT_DOUBLE_EQ(mesh.edge_lengths().shortest, 0.5);
  EXPECT_DOUBLE_EQ(mesh.edge_lengths().longest, 6);
  EXPECT_TRUE(mesh.has_cartesian_cells());
  EXPECT_EQ(mesh.n_coarse_cells(), 2);
  EXPECT_EQ(mesh.n_faces({"xmin"}), 4);
  EXPECT_EQ(mesh.n_faces({}), 25);
  EXPECT_EQ(mesh.n_faces(BoundaryGroups().except({"xmin", "xmax"})), 20);
  EXPECT_THROW(mesh.n_faces({"top"}), InputError);
  EXPECT_THAT(mesh.material_tags(), ElementsAre(0));
  EXPECT_EQ(mesh.boundary_groups().at(2).name, "ymin");
  const MeshMeasures measures = mesh.measures();
  EXPECT_NEAR(measures.volume, 36, 1e-12);
  EXPECT_THAT(measures.boundaries, Pointwise(DoubleNear(1e-12), {18, 18, 12, 12, 6, 6}));
}

TEST(MeshMeasures, OfAddedGroups) {
  auto mesh = Mesh<2>::box({0, 0}, {4, 1}, {4, 1});
  mesh.add_boundary_group("end", [](const Point<2>& x) { return x[0] < 1; });
  mesh.add_material("rest", [](const Point<2>& x) { return x[0] > 1; });
  EXPECT_EQ(mesh.boundary_groups().back().name, "end");
  EXPECT_FALSE(mesh.boundary_groups().back().tag);
  EXPECT_THAT(mesh.material_tags(), ElementsAre(0, mesh.material_tag("rest")));
  EXPECT_EQ(mesh.material_groups().back().name, "rest");
  EXPECT_THAT(mesh.measures().boundaries, Pointwise(DoubleNear(1e-13), {1, 1, 4, 4, 3}));
  EXPECT_NEAR(mesh.measures().materials.back(), 3, 1e-13);
}

TEST(MeshMeasures, SeeEveryEdgeOfOneCell) {
  auto mesh = Mesh<2>::cube();
  mesh.transform([](const Point<2>& x) { return Point<2>{x[0] * (1 + 3 * x[1]), 4 * x[1]}; });
  EXPECT_DOUBLE_EQ(mesh.edge_lengths().shortest, 1);
  EXPECT_DOUBLE_EQ(mesh.edge_lengths().longest, 5);
  EXPECT_FALSE(mesh.has_cartesian_cells());
  EXPECT_NEAR(mesh.measures().volume, 10, 1e-13);
}

TEST(MeshMeasures, FollowCurvedCells) {
  auto mesh = Mesh<2>::ball({}, 1, 6);
  mesh.refine();
  EXPECT_EQ(mesh.mapping_degree(), 6);
  EXPECT_NEAR(mesh.measures().volume, std::acos(-1.0), 1e-7);
  EXPECT_NEAR(mesh.measures().boundaries.at(0), 2 * std::acos(-1.0), 1e-7);
}

TEST(MeshMeasures, ALargeBoxComesFromFewerCells) {
  EXPECT_EQ(Mesh<2>::box({0, 0}, {1, 1}, {64, 64}).n_coarse_cells(), 1024);
}

TEST(ReadMesh, FindsTheDimension) {
  EXPECT_EQ(read_mesh(data_file("gmsh/2d_v41.msh")).index(), 0);
  const std::string path = data_file("gmsh/3d_v41_simplex.msh");
  const auto kept = std::get<Mesh<3>>(read_mesh(path, Simplices::keep));
  const auto split = std::get<Mesh<3>>(read_mesh(path));
  EXPECT_EQ(split.n_cells(), 4 * kept.n_cells());
  EXPECT_FALSE(kept.has_cartesian_cells());
  ASSERT_FALSE(kept.material_groups().empty());
  EXPECT_EQ(kept.material_tags().at(0), kept.material_groups()[0].tag);
  EXPECT_THAT(kept.measures().boundaries,
              Pointwise(DoubleNear(1e-12), split.measures().boundaries));
  EXPECT_THAT(kept.measures().materials, Pointwise(DoubleNear(1e-12), split.measures().materials));
}

}  // namespace
}  // namespace sumac::testing
