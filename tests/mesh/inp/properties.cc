#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <utility>

#include "mesh/inp/samples.h"
#include "support/testing.h"

namespace {

using namespace sumac::testing;
using sumac::Simplices;

/// Writes a random mesh as a placed part, with a random choice among the ways to say each thing.
class DeckWriter {
 public:
  DeckWriter(const RandomMesh& mesh, int dim, std::mt19937& random) : random_(random) {
    const MshContents& contents = mesh.contents;
    write({"*Part", "name=Body"});
    const std::size_t before_nodes = text.size();
    write({"*Node", "nset=All"});
    for (std::size_t n = 0; n < contents.nodes.size(); ++n)
      write({label(n + 1), number(contents.nodes[n][0]), number(contents.nodes[n][1]),
             number(contents.nodes[n][2])});
    if (coin()) {
      files["b.inp"] = text.substr(before_nodes);
      text.replace(before_nodes, std::string::npos, "*Include, input=b.inp\n");
    }
    for (std::size_t e = 0; e < contents.elements.size(); ++e)
      write_element(contents.elements[e], e + 1);
    write({"*End Part"});

    write({"*Assembly"});
    write({"*Instance", "name=Body-1", "part=Body"});
    write({number(mesh.scale * pick(9)), number(-mesh.scale * pick(9))});
    write({"0", "0", "0", number(dim == 2 ? 0 : pick(3)), "0", "1", number(pick(360))});
    write({"*End Instance"});
    write({"*Surface", "name=Skin"});
    write({"Body-1.1st"});
    write({"Body-1.2nd"});
    write({"*End Assembly"});
  }

  std::string text;
  Files files;

 private:
  int pick(int n) { return static_cast<int>(random_() % n); }
  bool coin() { return pick(2) == 0; }
  static std::string label(std::size_t n) { return std::to_string(7 * n); }

  std::string number(double x) {
    std::string digits = fmt::format("{:.17e}", x);
    if (coin()) digits[digits.find('e')] = 'D';
    return coin() ? digits : fmt::format("{}", x);
  }

  void write_element(const MshContents::Element& element, std::size_t n) {
    static const std::map<int, std::string> types = {
        {2, "CPS3"}, {3, "S4R"}, {4, "C3D4"}, {5, "DC3D8"}, {6, "C3D6H"}};
    const std::string set = element.group == 1 ? "elset=1st" : "elset=2nd";
    const bool names_set = coin();
    write({"*Element", "type=" + types.at(element.type), names_set ? set : ""});
    std::vector<std::string> fields{label(n)};
    for (const int node : element.nodes) {
      if (pick(8) == 0) write(std::exchange(fields, {}));
      fields.push_back(label(node));
    }
    write(fields);
    if (names_set) return;
    write({"*Elset", set, coin() ? "generate" : ""});
    write({label(n), label(n)});
  }

  void write(const std::vector<std::string>& fields) {
    std::string line = fmt::format("{}", fmt::join(fields, coin() ? "," : " ,\t"));
    if (coin())
      for (char& c : line) c = static_cast<char>(std::toupper(c));
    text += line + (coin() ? "," : "") + (coin() ? "\r\n" : "\n");
    if (pick(8) == 0) text += coin() ? "** *Node, \"\n" : " \n";
  }

  std::mt19937& random_;
};

TEST(InpProperty, RandomMeshesKeepTheirMeasuresHoweverTheyAreWritten) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    SCOPED_TRACE(trial);
    const int dim = 2 + trial % 2;
    const RandomMesh expected(dim, random);
    const DeckWriter deck(expected, dim, random);
    const bool keep = expected.has_only_simplices && trial % 4 < 2;
    const auto mesh = parse_deck(deck.text, deck.files, keep ? Simplices::keep : Simplices::split);
    EXPECT_EQ(mesh.cell().is_simplex(), keep);
    const Measures found = check_and_measure(mesh);
    ASSERT_EQ(mesh.materials.size(), 2U);
    for (const auto& group : mesh.materials) {
      const double volume = expected.measures.materials.at(group.name[0] - '0');
      EXPECT_NEAR(found.materials.at(group.tag), volume, 1e-9 * volume);
    }
    // Both the free faces of all cells and the set of all nodes are the whole surface.
    ASSERT_EQ(found.boundaries.size(), 2U);
    for (const auto& [tag, area] : found.boundaries)
      EXPECT_NEAR(area, expected.measures.surface, 1e-9 * area);
  }
}

TEST(InpProperty, DamageGivesAnErrorOrASoundMesh) {
  std::mt19937 random(2);
  const std::string bytes("0123456789-.,e \n*=\"\0\xff", 21);
  const Files files = parts_of_assembly();
  for (const char* name : {"abaqus/assembly.inp", "tube/quad8.inp"}) {
    const std::string original = contents_of(data_file(name));
    for (int trial = 0; trial < 1000; ++trial) {
      std::string text = original;
      const std::size_t at = random() % text.size();
      const std::size_t removed = trial % 10 == 0 ? text.size() : random() % 3;
      text.replace(at, removed, 1, bytes[random() % bytes.size()]);
      try {
        EXPECT_GT(check_and_measure(parse_deck(text, files)).volume, 0) << name << " at " << at;
      } catch (const sumac::InputError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr(".inp:"));
      }
    }
  }
}

}  // namespace
