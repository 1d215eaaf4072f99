#include <cmath>
#include <cstdlib>

#include "mesh/msh/samples.h"
#include "sumac/base/error.h"
#include "support/testing.h"

namespace {

using namespace sumac::testing;
using sumac::InputError;
using sumac::Simplices;
using sumac::detail::CoarseMesh;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string sample(const std::string& name) { return contents_of(data_file("gmsh/" + name)); }

std::string refusal(const std::string& text, const std::string& name = "a.msh") {
  return message_of<InputError>([&] { sumac::detail::parse_msh(text, name); });
}

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

void expect_near(const std::map<int, double>& found, const std::map<int, double>& expected,
                 double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  for (const auto& [tag, measure] : expected)
    EXPECT_NEAR(found.at(tag), measure, tolerance * measure);
}

void expect_as_listed(const std::string& folder) {
  for (const Sample& expected : samples_in(folder)) {
    SCOPED_TRACE(expected.path);
    try {
      const std::string text = contents_of(expected.path);
      const CoarseMesh mesh = sumac::detail::is_inp(text)
                                  ? sumac::detail::parse_inp(text, expected.path, contents_of)
                                  : parse(text);
      const Measures found = check_and_measure(mesh);
      EXPECT_TRUE(expected.may_read);
      EXPECT_EQ(mesh.dim, expected.dim);
      EXPECT_NEAR(found.volume, expected.measures.volume, expected.tolerance * found.volume);
      if (expected.lists_boundaries)
        expect_near(found.boundaries, expected.measures.boundaries, expected.tolerance);
      if (expected.lists_materials)
        expect_near(found.materials, expected.measures.materials, expected.tolerance);
    } catch (const InputError& error) {
      EXPECT_TRUE(expected.may_refuse) << error.what();
      EXPECT_THAT(error.what(), testing::StartsWith("a.msh"));
    }
  }
}

/// Nodes 1 to 6 of a 2 by 1 rectangle, row by row. The first element is on line 15.
MshContents on_rectangle(const std::vector<MshContents::Element>& elements) {
  return {{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}}, elements};
}

const MshContents two_squares = on_rectangle({{3, 1, {1, 2, 5, 4}}, {3, 1, {2, 3, 6, 5}}});

TEST(Msh, EveryWayOfSavingGivesTheExpectedMesh) { expect_as_listed(data_file("gmsh")); }

TEST(Msh, MeshesOfOtherProjectsAreRead) {
  const char* folder = std::getenv("SUMAC_EXTRA_MESHES");
  if (folder == nullptr) GTEST_SKIP() << "SUMAC_EXTRA_MESHES names no folder.";
  expect_as_listed(folder);
}

TEST(Msh, NamesKeepSpacesAndLettersBeyondAscii) {
  const CoarseMesh mesh = parse(replaced(sample("2d_v41_crlf.msh"), "left", "Wärme \"links\""));
  EXPECT_EQ(mesh.boundaries.at(0).name, "Wärme \"links\"");
  EXPECT_EQ(mesh.materials.at(1).name, "foam");
}

TEST(Msh, NotesTellWhatWasSplitOrIgnored) {
  EXPECT_THAT(parse(sample("3d_v41.msh")).notes, IsEmpty());
  EXPECT_THAT(parse(sample("2d_v41_partitioned.msh")).notes, IsEmpty());
  EXPECT_THAT(parse(sample("3d_v41_simplex.msh")).notes, ElementsAre(HasSubstr("split into 640")));
  EXPECT_THAT(parse(sample("2d_v41_interface.msh")).notes, ElementsAre(HasSubstr("inside")));
  EXPECT_THAT(parse(sample("2d_v22_saveall.msh")).notes, Contains(HasSubstr("SaveAll")));
  const std::string text = replaced(replaced(sample("2d_v41.msh"), "6 7 2 0\n", "6 7 3 0\n"),
                                    "$EndEntities", "9 0 0 0 1 1 0 0 0\n$EndEntities");
  EXPECT_THAT(parse(text).notes, ElementsAre(HasSubstr("Surface 9")));
}

TEST(Msh, StraightSecondOrderCellsStoreNoNodes) {
  EXPECT_THAT(parse(sample("3d_v41_order2.msh")).curved_nodes, IsEmpty());
}

TEST(Msh, StraightEdgesOfACurvedMeshAreExactlyStraight) {
  const MshContents triangle{
      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.5, -0.25, 0}, {0.5, 0.5 + 1e-11, 0}, {1e-11, 0.5, 0}},
      {{9, 1, {1, 2, 3, 4, 5, 6}}}};
  EXPECT_THAT(
      parse(triangle.text(), sumac::Simplices::keep).curved_nodes,
      testing::UnorderedElementsAreArray<double>({0, 0, 1, 0, 0, 1, 0.5, -0.25, 0.5, 0.5, 0, 0.5}));
}

/// Gmsh meshed a quarter of a tube with radii 1 and 2 and height 1. Straight cells miss 2%.
TEST(Msh, EverySecondOrderTypeStaysCurved) {
  for (const char* type : {"tri6", "quad8", "tet10", "hex20_prism15", "hex27_prism18"}) {
    SCOPED_TRACE(type);
    const CoarseMesh mesh = parse(contents_of(data_file("tube/" + std::string(type) + ".msh")));
    const Measures found = check_and_measure(mesh);
    EXPECT_NEAR(found.volume, 0.75 * M_PI, 2e-3);
    EXPECT_NEAR(found.surface, 2 + (mesh.dim == 2 ? 1.5 : 3) * M_PI, 1e-2);
    EXPECT_NEAR(found.boundaries.at(1), found.surface, 1e-12);
  }
}

TEST(Msh, CurvedCellThatTurnsInsideOutIsRefused) {
  MshContents triangle{
      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.5, -0.3, 0}, {0.5, 0.5, 0}, {0, 0.5, 0}},
      {{9, 1, {1, 3, 2, 6, 5, 4}}}};
  EXPECT_NEAR(check_and_measure(parse(triangle.text())).volume, 0.5 + 0.3 * 2 / 3, 1e-14);
  triangle.nodes[3][1] = 0.4;
  EXPECT_THAT(refusal(triangle.text()), HasSubstr("a.msh:15: Element 1 is bent"));
}

TEST(Msh, ValidCurvedTetrahedronIsReadThoughItsChildrenAreNotConvex) {
  const MshContents tetrahedron{{{0, 0, 0},
                                 {0, -117, 81},
                                 {-182, -1, 172},
                                 {-167, -145, 133},
                                 {0, -59, 40},
                                 {-99, -54, 105},
                                 {-91, -1, 86},
                                 {-84, -72, 67},
                                 {-180, -71, 145},
                                 {-87, -132, 94}},
                                {{11, 1, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}}};
  EXPECT_GT(check_and_measure(parse(tetrahedron.text())).volume, 0);
}

TEST(Msh, EdgeWhoseLengthUnderflowsIsRefused) {
  const MshContents needle{{{0, 0, 0}, {1, 0, 0}, {1, 1e-200, 0}, {0, 1e-200, 0}},
                           {{3, 1, {1, 2, 3, 4}}}};
  EXPECT_THAT(refusal(needle.text()), HasSubstr("Element 1 is flat"));
}

TEST(Msh, BadCellsAreRefusedWithNumberAndLine) {
  const std::pair<MshContents::Element, const char*> cases[] = {
      {{3, 1, {2, 3, 5, 6}}, "Element 2 is flat, twisted"},
      {{2, 1, {1, 2, 3}}, "Element 2 is flat"},
      {{3, 1, {2, 3, 6, 6}}, "Element 2 is"},
      {{2, 1, {1, 2, 6}}, "Element 2 overlaps element 1"},
      {{3, 1, {2, 3, 6, 9}}, "Element 2 uses node 9"},
      {{1, 7, {3, 6}}, "Element 2 of group 7 is not a face"},
      {{3, 1, {2, 3, 6, 5, 1}}, "This line has too many"},
      {{7, 1, {1, 2, 3, 4, 5}}, "The mesh has pyramids"},
      {{118, 1, {1, 2, 3, 4, 5}}, "The mesh has pyramids"},
      {{20, 1, {1, 2, 3}}, "Element type 20 is incomplete"},
      {{42, 1, {1, 2, 3}}, "Element type 42 is not supported"}};
  for (const auto& [element, message] : cases)
    EXPECT_THAT(refusal(on_rectangle({two_squares.elements[0], element}).text()),
                HasSubstr(std::string("a.msh:16: ") + message));
}

TEST(Msh, FoldedCellIsNotMistakenForAMirroredOne) {
  MshContents folded = two_squares;
  folded.nodes[2][0] = folded.nodes[5][0] = 0.5;
  EXPECT_THAT(refusal(folded.text()), HasSubstr("Element 2 overlaps element 1"));
}

TEST(Msh, CellsThatDoNotConformAreRefused) {
  EXPECT_THAT(refusal(sample("2d_v41_unglued.msh")), HasSubstr("BooleanFragments"));

  MshContents hanging = on_rectangle({{3, 1, {1, 2, 5, 4}}, {2, 1, {2, 3, 7}}, {2, 1, {7, 6, 5}}});
  hanging.nodes.push_back({1, 0.5, 0});
  EXPECT_THAT(refusal(hanging.text()), HasSubstr("a node hangs"));

  const MshContents prism_on_tetrahedra{
      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {0.5, -1, 0.5}},
      {{6, 1, {1, 2, 3, 4, 5, 6}}, {4, 1, {1, 2, 5, 7}}, {4, 1, {1, 5, 4, 7}}}};
  EXPECT_THAT(refusal(prism_on_tetrahedra.text()), HasSubstr("meets two triangles"));
}

TEST(Msh, CracksAndSeparatePiecesAreReadWithANote) {
  const MshContents slit{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-1, -1, 0}, {1, 0, 0}},
                         {{2, 1, {1, 2, 3}}, {2, 1, {1, 3, 4}}, {2, 1, {1, 4, 5}}}};
  EXPECT_THAT(parse(slit.text()).notes, Contains(HasSubstr("coincide at (1, 0, 0)")));
  const MshContents apart = on_rectangle({{2, 1, {1, 2, 4}}, {2, 1, {3, 6, 5}}});
  EXPECT_THAT(parse(apart.text()).notes, Contains(HasSubstr("2 pieces")));
}

TEST(Msh, BadNumbersAreRefusedWithTheirLine) {
  for (const char* line : {"2 1,5 0 0", "2 nan 0 0", "2 1e999 0 0", "2 1 0", "1 1 0 0"})
    EXPECT_THAT(refusal(replaced(two_squares.text(), "2 1 0 0", line)), HasSubstr("a.msh:7: "));
}

TEST(Msh, NodeTagsMayBeHuge) {
  const std::string text = replaced(replaced(two_squares.text(), "3 2 0 0", "9000000000000 2 0 0"),
                                    " 2 3 6 5", " 2 9000000000000 6 5");
  EXPECT_DOUBLE_EQ(check_and_measure(parse(text)).volume, 2);
}

TEST(Msh, HugeCountsAllocateNothing) {
  const std::string huge = "9000000000000000000";
  const std::string v2 = two_squares.text(), v4 = sample("2d_v41.msh");
  for (const std::string& text : {replaced(v2, "$Nodes\n6", "$Nodes\n" + huge),
                                  replaced(v2, "$Elements\n2", "$Elements\n" + huge),
                                  replaced(v4, "15 65 1 65", "15 " + huge + " 1 65"),
                                  replaced(v4, "0 1 0 1\n", "0 1 0 " + huge + "\n"),
                                  replaced(v4, "6 7 2 0", huge + " 7 2 0")})
    EXPECT_THAT(refusal(text), HasSubstr("damaged"));
}

TEST(Msh, OtherFormatsAreRefusedWithTheFix) {
  EXPECT_THAT(refusal("Point(1) = {0, 0, 0};\n"),
              AllOf(HasSubstr("a.msh:1:"), HasSubstr("gmsh -3")));
  EXPECT_THAT(refusal(replaced(two_squares.text(), "2.2", "3.0")), HasSubstr("-format msh41"));
}

TEST(Msh, GmshIsOfferedOnlyForFormatsThatItReads) {
  EXPECT_THAT(refusal(" MeshVersionFormatted 2\n", "a.mesh"), HasSubstr("-save"));
  EXPECT_THAT(refusal("    -1\n  2411\n", "a.unv"), HasSubstr("-save"));
  EXPECT_THAT(refusal("Title\n*NODE\n", "a.inp"), HasSubstr("with **"));
  for (const auto& [text, name] : {std::pair{"4 1 0 0 0\n", "a.inp"},
                                   {"<?xml version=\"1.0\"?>\n", "a.vtu"},
                                   {"MFEM mesh v1.0\n", "a.mesh"},
                                   {"# vtk DataFile Version 5.1\nUNSTRUCTURED_GRID\n", "a.vtk"}})
    EXPECT_THAT(refusal(text, name), AllOf(HasSubstr("Export"), Not(HasSubstr("-save"))));
}

TEST(Msh, CompressionAndWideCharactersAreNamed) {
  using namespace std::string_literals;
  EXPECT_THAT(refusal("\x1f\x8b\x08\0"s), HasSubstr("gzip -d"));
  EXPECT_THAT(refusal("\xff\xfe$\0M\0"s), HasSubstr("-f UTF-16 "));
  EXPECT_THAT(refusal("$\0M\0e\0"s), HasSubstr("-f UTF-16LE "));
  EXPECT_THAT(refusal("\0$\0M\0e"s), HasSubstr("-f UTF-16BE "));
}

TEST(Msh, RetypedNumbersAreReadOrTheirFaultIsNamed) {
  const auto with_node = [](const char* line) {
    return replaced(two_squares.text(), "3 2 0 0", line);
  };
  EXPECT_DOUBLE_EQ(check_and_measure(parse(with_node("3\t0.3D+01\t0d0 0"))).volume, 2.5);
  EXPECT_THAT(refusal(with_node("3 2 \u22121 0")), HasSubstr("Unicode minus"));
  EXPECT_THAT(refusal(with_node("3 2\u00a00 0")), HasSubstr("no-break space"));
}

/// tests/data/split/make.sh says how Gmsh wrote these.
TEST(Msh, OneFileOfASplitMeshIsRefusedButTheWholeIsRead) {
  for (const std::string format : {"v22", "v41", "v41_no_topology"}) {
    SCOPED_TRACE(format);
    const std::string stem = data_file("split/" + format);
    EXPECT_NEAR(check_and_measure(parse(contents_of(stem + ".msh"))).volume, 2, 1e-12);
    EXPECT_THAT(refusal(contents_of(stem + "_1.msh")), HasSubstr("only partition 1 of"));
    EXPECT_THAT(refusal(contents_of(stem + "_2.msh")), HasSubstr("only partition 2 of"));
  }
}

TEST(Msh, OnlyItsNameGivesAwayAFirstPartitionWithTheFirstNodes) {
  const std::string text =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n3\n1 0 0 0\n2 1 0 0\n3 0 1 0\n$EndNodes\n"
      "$Elements\n1\n1 2 4 1 1 1 1 1 2 3\n$EndElements\n";
  EXPECT_DOUBLE_EQ(check_and_measure(parse(text)).volume, 0.5);
  EXPECT_THAT(refusal(text, "a_1.msh"), HasSubstr("-part_split"));
}

TEST(Msh, SkippedPeriodicLinksGetANote) {
  for (const char* name : {"2d_v22_periodic.msh", "2d_v41_periodic.msh"})
    EXPECT_THAT(parse(sample(name)).notes, ElementsAre(HasSubstr("$Periodic")));
  EXPECT_THAT(parse(two_squares.text() + "$Periodic\n0\n$EndPeriodic\n").notes, IsEmpty());
}

TEST(MshProperty, RandomMeshesKeepTheirMeasuresAndConform) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    SCOPED_TRACE(trial);
    const RandomMesh expected(2 + trial % 2, random);
    const bool keep = expected.has_only_simplices && trial % 4 < 2;
    const Measures found = check_and_measure(
        parse(expected.contents.text(), keep ? Simplices::keep : Simplices::split));
    expect_near(found.materials, expected.measures.materials, 1e-10);
    // A face that did not conform would count as exterior.
    EXPECT_NEAR(found.surface, expected.measures.surface, 1e-10 * found.surface);
  }
}

/// A shear by a polynomial of the elements' order keeps volumes, and their nodes describe it
/// exactly.
TEST(MshProperty, RandomCurvedMeshesKeepTheirVolumes) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 32; ++trial) {
    SCOPED_TRACE(trial);
    const int order = 2 + trial % 4;
    RandomMesh expected(trial < 16 ? 2 : 3, random);
    expected.contents.raise_to(order);
    for (auto& [x, y, z] : expected.contents.nodes)
      x += expected.scale * std::pow((y + z) / expected.scale / 6, order);
    for (const Simplices simplices : {Simplices::split, Simplices::keep}) {
      if (simplices == Simplices::keep && !expected.has_only_simplices) continue;
      const CoarseMesh mesh = parse(expected.contents.text(), simplices);
      EXPECT_EQ(mesh.geometry_degree, order);
      expect_near(check_and_measure(mesh).materials, expected.measures.materials, 1e-10);
    }
  }
}

const char* const one_of_each_format[] = {
    "gmsh/2d_v22.msh",      "gmsh/2d_v22_bin.msh",           "gmsh/2d_v41_partitioned.msh",
    "gmsh/3d_v41_bin.msh",  "gmsh/2d_v41_order2_curved.msh", "tube/tri6.msh",
    "tube/tri21_quad36.msh"};

TEST(MshProperty, EveryTruncationIsRefused) {
  for (const char* name : one_of_each_format) {
    const std::string text = contents_of(data_file(name));
    for (std::size_t size = 0; size < text.rfind("$EndElements") + 12; size += 7)
      EXPECT_THROW(parse(text.substr(0, size)), InputError) << name << " at " << size;
  }
}

TEST(MshProperty, DamageGivesAnErrorOrASoundMesh) {
  std::mt19937 random(2);
  const std::string bytes("0123456789-.e \n$\0\xff", 18);
  for (const char* name : one_of_each_format) {
    const std::string original = contents_of(data_file(name));
    for (int trial = 0; trial < 400; ++trial) {
      std::string text = original;
      const std::size_t at = random() % text.size(), removed = random() % 3;
      text.replace(at, removed, removed == 2 ? 2 : 1, bytes[random() % bytes.size()]);
      try {
        for (const Simplices simplices : {Simplices::split, Simplices::keep})
          EXPECT_GT(check_and_measure(parse(text, simplices)).volume, 0) << name << " at " << at;
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), testing::StartsWith("a.msh"));
      }
    }
  }
}

}  // namespace
