#include "mesh/msh/samples.h"
#include "sumac/base/error.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using detail::CellFamily;
using detail::CoarseMesh;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

CoarseMesh read(const std::string& name, Simplices simplices) {
  return parse(contents_of(data_file(name)), simplices);
}

TEST(MshKept, SimplicesHaveTheMeasuresOfTheirChildren) {
  for (const char* name : {"gmsh/2d_v41_simplex.msh", "gmsh/3d_v41_simplex.msh", "tube/tri6.msh",
                           "tube/tet10.msh", "orders/disk_order4.msh"}) {
    SCOPED_TRACE(name);
    const CoarseMesh kept = read(name, Simplices::keep), split = read(name, Simplices::split);
    EXPECT_EQ(kept.family, CellFamily::simplex);
    EXPECT_EQ(kept.geometry_degree, split.geometry_degree);
    EXPECT_EQ(kept.cells.size() << kept.dim, split.cells.size());
    EXPECT_THAT(kept.notes, IsEmpty());
    const Measures found = check_and_measure(kept), expected = check_and_measure(split);
    for (const auto& [tag, volume] : expected.materials)
      EXPECT_NEAR(found.materials.at(tag), volume, 1e-12);
    // No rule is exact for the area of a bent face.
    for (const auto& [tag, area] : expected.boundaries)
      EXPECT_NEAR(found.boundaries.at(tag), area, 1e-5 * area);
  }
}

TEST(MshKept, MirroredTriangleIsFlippedWithItsNodes) {
  MshContents triangle{
      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.5, -0.25, 0}, {0.5, 0.5, 0}, {0, 0.5, 0}},
      {{9, 1, {1, 3, 2, 6, 5, 4}}}};
  const CoarseMesh mesh = parse(triangle.text(), Simplices::keep);
  EXPECT_THAT(mesh.cells, ElementsAre(0, 1, 2));
  EXPECT_THAT(mesh.vertices, ElementsAre(0, 0, 1, 0, 0, 1));
  EXPECT_THAT(mesh.curved_nodes, ElementsAre(0, 0, 0.5, -0.25, 1, 0, 0, 0.5, 0.5, 0.5, 0, 1));

  triangle.nodes[3][1] = 0.4;
  EXPECT_THAT(message_of<InputError>([&] { parse(triangle.text(), Simplices::keep); }),
              HasSubstr("a.msh:15: Element 1 is bent"));
}

TEST(MshKept, HypercubesAreReadAsUsual) {
  const CoarseMesh mesh = read("gmsh/3d_v41.msh", Simplices::keep);
  EXPECT_EQ(mesh.family, CellFamily::hypercube);
  EXPECT_EQ(mesh.cells, read("gmsh/3d_v41.msh", Simplices::split).cells);
}

TEST(MshKept, MixedMeshIsRefusedWithAnElementOfEachShape) {
  EXPECT_THAT(
      message_of<InputError>([] { read("gmsh/2d_v41_mixed.msh", Simplices::keep); }),
      AllOf(HasSubstr("a.msh:197: Element 26 is a quadrilateral, and element 47 is a triangle"),
            HasSubstr("a mixed mesh cannot be kept"), HasSubstr("without Recombine")));
  const MshContents prism{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
                          {{6, 1, {1, 2, 3, 4, 5, 6}}}};
  EXPECT_THAT(message_of<InputError>([&] { parse(prism.text(), Simplices::keep); }),
              HasSubstr("Element 1 is a prism"));
}

TEST(MshKept, NoteOnSplittingNamesTheOptionOnlyWhereItWorks) {
  EXPECT_THAT(read("gmsh/3d_v41_simplex.msh", Simplices::split).notes,
              ElementsAre(AllOf(HasSubstr("simplices = keep"), HasSubstr("Simplices::keep"))));
  EXPECT_THAT(read("gmsh/2d_v41_mixed.msh", Simplices::split).notes,
              ElementsAre(Not(HasSubstr("keep"))));
}

}  // namespace
}  // namespace sumac::testing
