#include <fmt/format.h>

#include <cmath>

#include "mesh/inp/samples.h"
#include "sumac/mesh/mesh.h"
#include "support/testing.h"

namespace {

using namespace sumac::testing;
using sumac::InputError;
using sumac::Simplices;
using sumac::detail::CoarseMesh;
using testing::AllOf;
using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pointwise;
using Sizes = NamedMeasures::Sizes;

/// Two squares side by side, of height 1 and widths 1 and 2. This takes ten lines.
const std::string strip =
    "*NODE\n1, 0, 0\n2, 1, 0\n3, 3, 0\n4, 0, 1\n5, 1, 1\n6, 3, 1\n"
    "*ELEMENT, TYPE=CPS4\n1, 1, 2, 5, 4\n2, 2, 3, 6, 5\n";
const std::string strip_part = "*PART, NAME=P\n" + strip + "*END PART\n";

std::string refusal(const std::string& text, const Files& files = {}) {
  return message_of<InputError>([&] { parse_deck(text, files); });
}

std::string with(std::string text, const std::string& old_part, const std::string& new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

void expect_sizes(const Sizes& found, const Sizes& expected) {
  EXPECT_EQ(found.size(), expected.size()) << testing::PrintToString(found);
  for (const auto& [name, size] : expected)
    EXPECT_NEAR(found.count(name) > 0 ? found.at(name) : 0, size, 1e-12) << name;
}

void expect_boundaries(const std::string& text, const Sizes& expected) {
  expect_sizes(NamedMeasures(parse_deck(text)).boundaries, expected);
}

TEST(Inp, GmshWritesTheSameMeshInBothFormats) {
  for (const std::string name : {"tri6", "quad8", "tet10", "hex20_prism15", "hex27_prism18"})
    for (const Simplices simplices : {Simplices::split, Simplices::keep}) {
      SCOPED_TRACE(name);
      if (simplices == Simplices::keep && name[0] != 't') continue;
      const std::string stem = data_file("tube/" + name);
      const CoarseMesh expected = parse(contents_of(stem + ".msh"), simplices);
      const CoarseMesh mesh = parse_deck(contents_of(stem + ".inp"), {}, simplices);
      EXPECT_EQ(mesh.family, expected.family);
      EXPECT_EQ(mesh.cells, expected.cells);
      EXPECT_THAT(mesh.curved_nodes, Pointwise(DoubleNear(1e-12), expected.curved_nodes));
      const NamedMeasures found(mesh);
      EXPECT_NEAR(found.boundaries.at(mesh.dim == 2 ? "PhysicalLine1" : "PhysicalSurface1"),
                  found.whole.surface, 1e-12);
    }
}

TEST(Inp, MeshReadsAnAssemblyWithIncludesAndATie) {
  const std::string path = data_file("abaqus/assembly.inp");
  const NamedMeasures found(parse_deck(contents_of(path), parts_of_assembly()));
  EXPECT_NEAR(found.whole.surface, 10, 1e-12);
  expect_sizes(found.materials,
               {{"Second", 1}, {"Steel", 2}, {"Cube-1.Steel", 1}, {"Cube-2.Steel", 1}});
  expect_sizes(found.boundaries, {{"Fixed", 1},
                                  {"Top", 2},
                                  {"Cube-1.Top", 1},
                                  {"Cube-2.Top", 1},
                                  {"Bottom", 1},
                                  {"Cube-1.Bottom", 1}});
  const auto mesh = sumac::Mesh<3>::read(path);
  EXPECT_EQ(mesh.n_cells(), 2);
  EXPECT_EQ(mesh.material_tag("Second"), mesh.material_tag("Cube-2.Steel"));
}

TEST(Inp, MeshKeepsItsSimplicesOnRequest) {
  const std::string path = data_file("tube/tet10.inp");
  const auto kept = sumac::Mesh<3>::read(path, Simplices::keep);
  EXPECT_TRUE(kept.has_simplices());
  EXPECT_EQ(4 * kept.n_cells(), sumac::Mesh<3>::read(path).n_cells());
  EXPECT_THAT(kept.boundary_names(), Contains("PhysicalSurface1"));
}

TEST(Inp, EverySideIsTheFaceThatAbaqusMeans) {
  const std::string nodes =
      "*NODE\n1, 0,0,0\n2, 2,0,0\n3, 5,4,0\n4, 0,4,0\n5, 0,0,1\n6, 2,0,1\n7, 5,4,3\n8, 0,4,3\n";
  const std::pair<const char*, std::vector<const char*>> cells[] = {
      {"C3D8\n1, 1,2,3,4,5,6,7,8",
       {"1,2,3,4", "5,6,7,8", "1,2,5,6", "2,3,6,7", "3,4,7,8", "1,4,5,8"}},
      {"DC3D6\n1, 1,2,4,5,6,8", {"1,2,4", "5,6,8", "1,2,5,6", "2,4,6,8", "1,4,5,8"}},
      {"C3D4H\n1, 1,2,4,5", {"1,2,4", "1,2,5", "2,4,5", "1,4,5"}},
      {"CPE4R\n1, 1,2,3,4", {"1,2", "2,3", "3,4", "1,4"}},
      {"DC2D3\n1, 1,2,4", {"1,2", "2,4", "1,4"}}};
  for (const auto& [cell, sides] : cells)
    for (std::size_t s = 0; s < sides.size(); ++s) {
      const CoarseMesh mesh = parse_deck(
          fmt::format("{}*ELEMENT, TYPE={}\n*SURFACE, NAME=a\n1, S{}\n*NSET, NSET=b\n{}\n", nodes,
                      cell, s + 1, sides[s]));
      ASSERT_EQ(mesh.boundaries.size(), 2U) << cell;
      EXPECT_EQ(mesh.boundaries[0].members, mesh.boundaries[1].members) << cell << ": " << s + 1;
    }
}

TEST(Inp, SurfacesOfEveryKindAreBoundaries) {
  expect_boundaries(
      with(strip, "CPS4", "S4R") +
          "*SURFACE, NAME=edges\n1, E4\n2, e1\n*SURFACE, NAME=free\n2,\n"
          "*SURFACE, NAME=all\n,\n*SURFACE, NAME=nodes, TYPE=NODE\n3, 1.\n6\n"
          "*SURFACE, NAME=both, COMBINE=UNION\nedges, free\n"
          "*ELEMENT, TYPE=B21, ELSET=beam\n7, 4, 5\n*SURFACE, NAME=skin\nbeam, SPOS\n",
      {{"edges", 3}, {"free", 5}, {"all", 8}, {"nodes", 1}, {"both", 6}, {"beam", 1}, {"skin", 1}});
}

TEST(Inp, SetsTakeRangesOtherSetsAndLaterLabels) {
  const NamedMeasures found(parse_deck(
      "*ELSET, ELSET=a, GEN\n2, 20, 2\n*ELSET, ELSET=b\nA, 1, b\n*NSET, NSET=c, ELSET=a\n"
      "*NSET, NSET=d\n1\n*NSET, NSET=D\n4\n*ELSET, ELSET=e_S1\n1\n*SURFACE, NAME=e\ne_S1, S1\n" +
      strip));
  expect_sizes(found.materials, {{"a", 2}, {"b", 3}});
  expect_sizes(found.boundaries, {{"c", 5}, {"d", 1}, {"e", 1}});
}

TEST(Inp, FacesOutrankTheNodeSetOfTheirName) {
  const std::string text = strip + "*SURFACE, NAME=a\n1, S1\n1, S3\n*NSET, NSET=a\n1, 2, 4, 5\n";
  expect_boundaries(text, {{"a", 2}});
  EXPECT_THAT(parse_deck(text).notes, ElementsAre(HasSubstr("another boundary has (a)")));
}

TEST(Inp, SetWithoutFacesLeavesItsNameToOthers) {
  for (const char* empty : {"*ELEMENT, TYPE=MASS, ELSET=a\n9, 1\n", "*SURFACE, NAME=a\n1, S2\n"})
    expect_boundaries(strip + empty + "*NSET, NSET=a\n2, 3\n", {{"a", 2}});
}

TEST(Inp, SetTakesWhatAnotherHoldsAtThatLine) {
  const NamedMeasures found(parse_deck(
      "*NODE, NSET=n\n1, 0, 0\n2, 1, 0\n*NSET, NSET=bottom\nn\n"
      "*NODE, NSET=n\n3, 3, 0\n4, 0, 1\n5, 1, 1\n6, 3, 1\n"
      "*ELEMENT, TYPE=CPS4, ELSET=a\n1, 1, 2, 5, 4\n*ELSET, ELSET=b\na\n*NSET, NSET=c, ELSET=b\n"
      "*ELEMENT, TYPE=CPS4, ELSET=a\n2, 2, 3, 6, 5\n*ELSET, ELSET=d\nb\n*ELSET, ELSET=b\n2\n"));
  expect_sizes(found.materials, {{"a", 3}, {"b", 3}, {"d", 1}});
  expect_sizes(found.boundaries, {{"n", 8}, {"bottom", 1}, {"c", 3}});
}

TEST(Inp, RangeMayBeFarWiderThanTheModel) {
  const NamedMeasures found(parse_deck(strip +
                                       "*ELSET, ELSET=a, GENERATE\n1, 99999999, 2\n"
                                       "*NSET, NSET=b, GENERATE\n2, 18446744073709551615\n"));
  expect_sizes(found.materials, {{"a", 1}});
  expect_sizes(found.boundaries, {{"b", 6}});
}

TEST(Inp, ShellsHaveTheFacesOfCalculix) {
  const std::string skinned =
      "*NODE\n1,0,0,0\n2,1,0,0\n3,0,1,0\n4,0,0,1\n*ELEMENT, TYPE=C3D4\n1, 1,2,3,4\n"
      "*ELEMENT, TYPE=S3\n2, 1,2,3\n*SURFACE, NAME=a\n2, S1\n*SURFACE, NAME=b\n2, S2\n2, S3\n";
  expect_boundaries(skinned, {{"a", 0.5}, {"b", 0.5}});
  EXPECT_THAT(parse_deck(skinned).notes, Contains(HasSubstr("sets and surfaces (b)")));
  const std::string shells = with(strip, "CPS4", "S4") + "*SURFACE, NAME=a\n";
  EXPECT_THAT(parse_deck(shells + "1, S2").notes, ElementsAre(HasSubstr("boundary faces (a)")));
  EXPECT_THAT(refusal(shells + "1, S3"), HasSubstr("no side \"S3\". Give one of E1 to E4."));
}

TEST(Inp, ElementsOfTheAssemblyUseNodesOfInstances) {
  const std::string text = strip_part +
                           "*INSTANCE, NAME=I, PART=P\n*END INSTANCE\n*NODE\n1, 9, 9\n"
                           "*ELEMENT, TYPE=T2D2, ELSET=a\n1, I.2, i.3\n2, I.6, 1\n";
  expect_boundaries(text, {{"a", 2}});
  EXPECT_THAT(refusal(text + "3, I.7, 1"), HasSubstr("a.inp:20: Element 3 uses node I.7"));
}

TEST(Inp, NetworksAreSkippedAndEqualElementsMerged) {
  const CoarseMesh mesh = parse_deck(
      strip + "*ELEMENT, TYPE=D\n3, 0, 1, 2\n*ELEMENT, TYPE=CPS4, ELSET=a\n4, 2, 3, 6, 5\n");
  EXPECT_THAT(mesh.notes, ElementsAre(HasSubstr("faces of cells (1)")));
  EXPECT_NEAR(check_and_measure(mesh).volume, 3, 1e-12);
  expect_sizes(NamedMeasures(mesh).materials, {{"a", 2}});
}

TEST(Inp, SinglePrecisionBendsNoCell) {
  const std::string flat =
      "*NODE\n1,100,50\n2,101,50\n3,100,51\n4,100.5,50.000004\n5,100.500008,50.5\n6,100,50.5\n"
      "*ELEMENT, TYPE=CPS6\n1, 1,2,3,4,5,6\n";
  EXPECT_EQ(parse_deck(flat).geometry_degree, 1);
  EXPECT_EQ(parse_deck(with(flat, "50.000004", "50.0001")).geometry_degree, 2);
  const std::string far =
      "*NODE\n1,1e6,0\n2,1000001,0\n3,1e6,1\n4,1000000.5,0.01\n5,1000000.5,0.5\n6,1e6,0.5\n";
  EXPECT_EQ(parse_deck(far + "*ELEMENT, TYPE=CPS6\n1, 1,2,3,4,5,6\n").geometry_degree, 2);
}

TEST(Inp, NodeSetNeedsTheMidsideNodesOfAFace) {
  expect_boundaries(
      "*NODE\n1,0,0\n2,2,0\n3,0,2\n4,1,0\n5,1,1\n6,0,1\n*ELEMENT, TYPE=STRI65\n1, 1,2,3,4,5,6\n"
      "*NSET, NSET=legs\n1, 2, 3, 4, 6\n",
      {{"legs", 4}});
}

TEST(Inp, AllThatIsSkippedIsInOneNote) {
  EXPECT_THAT(parse_deck("*HEADING\nIt's 3\" wide\n" + strip).notes, IsEmpty());
  EXPECT_THAT(parse_deck(strip + "*ELEMENT, TYPE=MASS\n8, 1\n*ELEMENT, TYPE=T2D2\n9, 1, 6\n"
                                 "*NODE, NSET=pivot\n7, 9, 9\n*SURFACE, NAME=seam\n1, S2\n1, S1\n"
                                 "*SURFACE, NAME=die, TYPE=SEGMENTS\nSTART, 0, 0\n"
                                 "*Step\n*Node Print\nU\n*End Step\n")
                  .notes,
              ElementsAre(AllOf(HasSubstr("faces of cells (2)"), HasSubstr("(die, pivot)"),
                                HasSubstr("(seam)"), HasSubstr("(*STEP, *NODE PRINT)"))));
  EXPECT_THAT(parse_deck(with(strip, "CPS4", "CAX4R")).notes,
              ElementsAre(HasSubstr("axisymmetric")));
}

TEST(Inp, SpellingDoesNotMatter) {
  expect_boundaries(
      "\xEF\xBB\xBF** comment\r\n* No de ,\r\n1,\t,\r\n2, +.2D+01\r\n\r\n**\r\n3, 0., 1.e0, 0, 0, "
      "0, "
      "1\r\n*element,\r\n type = \"cps3\",\r\n1, 1,\r\n** between\r\n2, 3,\r\n"
      "*nset, nset=\"Left, cold\",\r\n1, 3,\r*Nset, nset=x\r\n\"LEFT, COLD\", 2",
      {{"Left, cold", 1}, {"x", 3 + std::sqrt(5)}});
}

TEST(Inp, InstanceIsMovedAndThenTurned) {
  const std::string text = "*PART, NAME=P\n*END PART\n*ASSEMBLY\n*INSTANCE, NAME=I, PART=p\n" +
                           ("10, 0, 0\n1, 1, 0, 1, 1, 5, 90\n" + strip) +
                           "*ELSET, ELSET=a\n1\n*END INSTANCE\n*ELSET, ELSET=a\nAssembly.i.2\n"
                           "*END ASSEMBLY\n";
  const CoarseMesh mesh = parse_deck(text);
  EXPECT_THAT(mesh.vertices, ElementsAre(2, 10, 2, 11, 1, 10, 1, 11, 2, 13, 1, 13));
  expect_sizes(NamedMeasures(mesh).materials, {{"a", 2}, {"I.a", 1}});
}

TEST(Inp, LocalAndCylindricalCoordinatesAreHonored) {
  const std::string text =
      "*SYSTEM\n1, 0, 0, 1, 5, 0\n*NODE, SYSTEM=C\n1, 2, 90\n*SYSTEM\n0, 0, 0, 0, 2, 0\n3, 1, 0\n"
      "*NODE\n2, -1, 4\n*SYSTEM\n*NODE\n3, 4, 3\n*SYSTEM\n0, 2\n*NODE\n4, -1, 1\n"
      "*ELEMENT, TYPE=CPS4\n1, 1, 2, 3, 4\n";
  EXPECT_THAT(parse_deck(text).vertices, ElementsAre(-1, 0, 4, -1, -1, 3, 4, 3));
}

TEST(Inp, PartsWithoutAnAssemblyStayWhereTheyAre) {
  EXPECT_NEAR(check_and_measure(parse_deck(strip_part)).volume, 3, 1e-12);
  EXPECT_THAT(parse_deck(strip_part +
                         "*PART, NAME=Q\n*END PART\n*INSTANCE, NAME=I, PART=P\n*END INSTANCE\n")
                  .notes,
              ElementsAre(HasSubstr("without an instance (Q)")));
}

TEST(Inp, InstancesThatTouchNeedATieOfMatchingFaces) {
  const auto stacked = [](const char* shift) {
    return fmt::format(
        "{}*INSTANCE, NAME=A, PART=P\n*END INSTANCE\n*INSTANCE, NAME=B, PART=P\n{}\n*END INSTANCE\n"
        "*SURFACE, NAME=a\nA.1, S3\nA.2, S3\n*SURFACE, NAME=b\nB.1, S1\nB.2, S1\n",
        strip_part, shift);
  };
  EXPECT_THAT(refusal(stacked("0, 1")), AllOf(HasSubstr("Element B.1 touches element A.1"),
                                              HasSubstr("*TIE"), Not(HasSubstr("Coherence"))));
  for (const char* tie : {"*TIE, NAME=t\nb, a\n", "*CONTACT PAIR, TIED\nb, a\n"}) {
    EXPECT_NEAR(check_and_measure(parse_deck(stacked("0, 1.000001") + tie)).surface, 10, 1e-5);
    EXPECT_THAT(refusal(stacked("0.5, 1") + tie), HasSubstr("a.inp:25: These tied surfaces"));
  }
  EXPECT_THAT(parse_deck(stacked("0, 2")).notes, Contains(HasSubstr("2 pieces")));
}

TEST(Inp, TieOfFacesWithOtherDiagonalsIsRefused) {
  const std::string text =
      "*NODE\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n11,0,0,0\n12,1,0,0\n13,1,1,0\n14,0,1,0\n"
      "15,0,0,-1\n*ELEMENT, TYPE=C3D4, ELSET=a\n1, 1,2,3,5\n2, 1,3,4,5\n"
      "*ELEMENT, TYPE=C3D4, ELSET=b\n3, 11,14,12,15\n4, 12,14,13,15\n"
      "*SURFACE, NAME=a\na, S1\n*SURFACE, NAME=b\nb, S1\n*TIE, NAME=t\na, b\n";
  EXPECT_THAT(refusal(text), HasSubstr("do not match"));
}

TEST(Inp, FaultInAnIncludedFileNamesThatFile) {
  const std::string text = "**\n*INCLUDE, INPUT=sub\\b.inp\n";
  EXPECT_THAT(refusal(text, {{"sub/b.inp", with(strip, "6, 5", "6, 9")}}),
              HasSubstr("sub/b.inp:10: Element 2 uses node 9"));
  EXPECT_THAT(refusal(text), HasSubstr("a.inp:2: Cannot read sub/b.inp."));
  EXPECT_THAT(refusal(text, {{"sub/b.inp", "*INCLUDE, INPUT=./a.inp"}}),
              HasSubstr("sub/b.inp:1: a.inp would include itself"));
  EXPECT_THAT(refusal(text, {{"sub/b.inp", std::string("*\0N\0", 4)}}), HasSubstr("UTF-8"));
}

TEST(Inp, BadLinesAreRefusedWithTheirPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"3, 1, 2, 5", "11: This element has too few nodes"},
      {"3, 1, 2, 5, 4, 6", "11: This element has too many nodes"},
      {"2, 1, 2, 5, 4", "11: Element 2 is given twice"},
      {"3, 1, 2, 4, 5", "11: Element 3 is flat, twisted"},
      {"3 1 2 5 4,,,,4", "11: Expected the label of an element"},
      {"*NODE\n1, 0, 2", "12: Node 1 is given twice"},
      {"*NODE\n7, 0,5, 1,5", "12: This line has too many numbers"},
      {"*NODE\n7, nan", "12: The number nan must be finite"},
      {"*NODE\n7, <width>", "12: Expected a number, but found \"<width>\". *PARAMETER"},
      {"*NODE, SYSTEM=S", "11: Only SYSTEM=R and SYSTEM=C"},
      {"*NGEN\n1, 3", "11: *NGEN makes or moves nodes"},
      {"*Nmap, nset=a, type=scale", "11: *Nmap makes or moves nodes"},
      {"*ELEMENT", "11: *ELEMENT lacks a parameter. Add \", TYPE=...\""},
      {"*ELEMENTS, TYPE=CPS3", "11: *ELEMENTS has the type of an element"},
      {"*ELEMENT, TYPE=CINPE4", "11: Element type \"CINPE4\" is not supported"},
      {"*ELEMENT, TYPE=C3D5", "11: The mesh has pyramids"},
      {"*ELEMENT, TYPE=CPS4, OFFSET=9", "11: The parameter \"OFFSET\""},
      {"*ELSET, ELSET=\"a", "11: A quote"},
      {"*ELSET, ELSET=a\n1, 3", "12: There is no element or element set \"3\""},
      {"*NSET, NSET=a, GENERATE\n1, 6, 0", "12: This is no range"},
      {"*NSET, NSET=a, GENERATE\n7, 9", "12: There is no node in this range"},
      {"*NSET, NSET=a, INSTANCE=I", "11: There is no instance \"I\""},
      {"*SURFACE, NAME=a\n1, S5", "12: Element 1 has no side \"S5\". Give one of S1 to S4."},
      {"*SURFACE, NAME=a, TYPE=NODE\n1, 2, 3", "12: This line is too long. Give one node"},
      {"*TIE, NAME=a\nb, c", "12: There is no surface \"b\""},
      {"*PART, NAME=P", "11: This *PART has no *END PART"},
      {"*END ASSEMBLY", "11: *END ASSEMBLY ends nothing"},
      {"*INSTANCE, NAME=I, PART=P\n*END INSTANCE", "11: There is no part \"P\""},
      {"*INSTANCE, NAME=I, PART=P\n0\n0, 0, 0, 0, 0, 0, 9\n*END INSTANCE", "13: The points"}};
  for (const auto& [lines, message] : cases)
    EXPECT_THAT(refusal(strip + lines), HasSubstr(std::string("a.inp:") + message));
}

TEST(Inp, AdviceIsNotThatForGmsh) {
  EXPECT_THAT(refusal("*HEADING\n"), AllOf(HasSubstr("*ELEMENT"), Not(HasSubstr("gmsh"))));
  EXPECT_THAT(refusal(with(strip, "6, 3, 1", "6, 3, 1, 1")), HasSubstr("Rotate the instance"));
  const std::string mixed = with(strip, "2, 2, 3, 6, 5", "*ELEMENT, TYPE=CPS3\n2, 2, 3, 6");
  EXPECT_THAT(message_of<InputError>([&] { parse_deck(mixed, {}, Simplices::keep); }),
              AllOf(HasSubstr("cannot be kept"), Not(HasSubstr("Recombine"))));
}

TEST(Inp, ModelsThatBlowUpAreRefused) {
  Files doubling{{"30", "**"}};
  for (int i = 0; i < 30; ++i)
    doubling[std::to_string(i)] = fmt::format("*INCLUDE, INPUT={0}\n*INCLUDE, INPUT={0}", i + 1);
  EXPECT_THAT(refusal("*INCLUDE, INPUT=0", doubling), HasSubstr("limit of 128 MB"));

  std::string copies = "*PART, NAME=P\n*NODE\n1," + std::string(100'000, ' ') + "0\n*END PART\n";
  std::string sets = strip + "*NSET, NSET=a\n1\n*NSET, NSET=b\n";
  for (int i = 0; i < 2000; ++i) {
    copies += fmt::format("*INSTANCE, NAME=I{}, PART=P\n*END INSTANCE\n", i);
    sets += "*NSET, NSET=b\na\n*NSET, NSET=a\nb\n";
  }
  EXPECT_THAT(refusal(copies), HasSubstr("limit of 128 MB"));
  EXPECT_THAT(refusal(sets), HasSubstr("limit of 128 MB"));
}

}  // namespace
