#include "mesh/msh/samples.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "mesh/reader/element_type.h"

namespace sumac::testing {

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("Cannot open " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::vector<Sample> samples_in(const std::string& folder) {
  const auto by_tag = [](const nlohmann::json& object) {
    std::map<int, double> measures;
    for (const auto& item : object.items()) measures[std::stoi(item.key())] = item.value();
    return measures;
  };
  const auto entries = nlohmann::json::parse(contents_of(folder + "/expected.json"));
  const auto nothing = nlohmann::json::object();
  std::vector<Sample> samples;
  for (const auto& item : entries.items()) {
    const nlohmann::json& entry = item.value();
    const Measures measures{entry.value("volume", 0.0), 0, by_tag(entry.value("boundary", nothing)),
                            by_tag(entry.value("materials", nothing))};
    samples.push_back({folder + "/" + item.key(), entry.at("expect") != "refuse",
                       entry.at("expect") != "read", entry.value("dim", 0),
                       entry.contains("boundary"), entry.contains("materials"), measures,
                       entry.value("rtol", 1e-6)});
  }
  return samples;
}

std::string MshContents::text() const {
  std::string text =
      fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", nodes.size());
  for (std::size_t n = 0; n < nodes.size(); ++n)
    text += fmt::format("{} {}\n", n + 1, fmt::join(nodes[n], " "));
  text += fmt::format("$EndNodes\n$Elements\n{}\n", elements.size());
  for (std::size_t e = 0; e < elements.size(); ++e)
    text += fmt::format("{} {} 2 {} 1 {}\n", e + 1, elements[e].type, elements[e].group,
                        fmt::join(elements[e].nodes, " "));
  return text + "$EndElements\n";
}

void MshContents::raise_to(int order) {
  using namespace detail::reader;
  for (Element& element : elements) {
    const ElementType& linear = *find_element_type(element.type);
    const ElementType* type = &linear;
    for (int code = 1; type == nullptr || &type->shape != &linear.shape || type->order != order;
         ++code)
      type = find_element_type(code);
    element.type = type->code;
    for (int n = linear.n_nodes; n < type->n_nodes; ++n) {
      std::array<double, 3> x{};
      for (int v = 0; v < linear.n_nodes; ++v)
        for (int d = 0; d < 3; ++d)
          x[d] += lagrange(linear.nodes[v], type->nodes[n] / (1.0 * order)) *
                  nodes[element.nodes[v] - 1][d];
      nodes.push_back(x);
      element.nodes.push_back(static_cast<int>(nodes.size()));
    }
  }
}

namespace {

/// Elements on the lexicographic corners of a square or cube, of either handedness.
using Cut = std::vector<MshContents::Element>;

const std::vector<Cut> square_cuts = {{{3, 0, {0, 1, 3, 2}}},
                                      {{3, 0, {3, 1, 0, 2}}},
                                      {{2, 0, {0, 1, 3}}, {2, 0, {0, 2, 3}}},
                                      {{2, 0, {1, 2, 0}}, {2, 0, {3, 2, 1}}}};
const std::vector<Cut> column_cuts = {{{5, 0, {0, 1, 3, 2, 4, 5, 7, 6}}},
                                      {{5, 0, {7, 3, 2, 6, 5, 1, 0, 4}}},
                                      {{5, 0, {6, 4, 5, 7, 2, 0, 1, 3}}},
                                      {{6, 0, {0, 1, 3, 4, 5, 7}}, {6, 0, {0, 2, 3, 4, 6, 7}}},
                                      {{6, 0, {5, 6, 4, 1, 2, 0}}, {6, 0, {3, 2, 1, 7, 6, 5}}}};
const std::vector<Cut> tetrahedra = {{{4, 0, {0, 1, 3, 7}},
                                      {4, 0, {0, 1, 5, 7}},
                                      {4, 0, {0, 2, 3, 7}},
                                      {4, 0, {0, 2, 6, 7}},
                                      {4, 0, {0, 4, 5, 7}},
                                      {4, 0, {0, 4, 6, 7}}}};

}  // namespace

RandomMesh::RandomMesh(int dim, std::mt19937& random) {
  const auto pick = [&](std::size_t n) { return static_cast<int>(random() % n); };
  const int nx = 2 + pick(3), ny = 1 + pick(3), nz = dim == 2 ? 1 : 1 + pick(3);
  scale = std::pow(10.0, pick(21) - 10);
  const double mirror = pick(2) == 0 ? 1 : -1;
  const double shift = 10.0 * pick(100);

  std::vector<int> numbers((nx + 1) * (ny + 1) * (nz + 1));
  std::iota(numbers.begin(), numbers.end(), 1);
  std::shuffle(numbers.begin(), numbers.end(), random);
  const auto node = [&](int i, int j, int k) {
    const int number = numbers[(k * (ny + 1) + j) * (nx + 1) + i];
    contents.nodes[number - 1] = {scale * (mirror * i + shift), scale * j, scale * k};
    return number;
  };
  contents.nodes.resize(numbers.size());

  const std::vector<Cut>& cuts = dim == 2 ? square_cuts : pick(3) == 0 ? tetrahedra : column_cuts;
  for (int column = 0; column < nx * ny; ++column) {
    const int i = column % nx, j = column / nx;
    const Cut& cut = cuts[pick(cuts.size())];
    for (int k = 0; k < nz; ++k)
      for (MshContents::Element element : cut) {
        element.group = i == 0 ? 1 : 2;
        for (int& c : element.nodes) c = node(i + c % 2, j + c / 2 % 2, k + c / 4);
        has_only_simplices &= static_cast<int>(element.nodes.size()) == dim + 1;
        contents.elements.push_back(element);
      }
  }
  std::shuffle(contents.elements.begin(), contents.elements.end(), random);

  const double slice = ny * nz * std::pow(scale, dim);
  measures.volume = nx * slice;
  measures.surface = 2 * std::pow(scale, dim - 1) * ((nx + ny) * nz + (dim == 3 ? nx * ny : 0));
  measures.materials = {{1, slice}, {2, (nx - 1) * slice}};
}

}  // namespace sumac::testing
