#include "mesh/inp/model.h"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/reader/text.h"

namespace sumac::detail::reader::inp {

namespace {

Advice abaqus_advice() {
  Advice advice;
  advice.no_cells = "Mesh the parts, and write their solid, plane or shell elements with *ELEMENT.";
  advice.not_flat = "Rotate the instance if it is flat, or mesh the body with solid elements.";
  advice.twisted = "Check the order of its nodes, or mesh that region again.";
  advice.bent = "Check the order of its nodes, or mesh that region finer.";
  advice.mixed_orders = "Give all elements order {}.";
  advice.only_simplices = "mesh with {} alone.";
  advice.mixed_faces = "Mesh both regions with elements of one shape.";
  advice.overlap = "Merge the parts into one, and mesh again.";
  advice.touch = "Merge the coincident nodes, or join the two surfaces with *TIE.";
  advice.pieces = "merge the parts, or give them matching meshes and a *TIE.";
  advice.crack = "merge the coincident nodes.";
  return advice;
}

}  // namespace

const Index* Items::find(Text label) const {
  std::uint64_t number = 0;
  const auto entry = parse_number(label, number) ? by_label.find(number) : by_label.end();
  return entry == by_label.end() ? nullptr : &entry->second;
}

Model::Model(Deck& deck, const Outline& outline) : MeshFile(abaqus_advice()), deck(deck) {
  rounding = 1e-7;  // Abaqus/CAE keeps coordinates in single precision.
  for (const Instance& instance : outline.instances)
    read_items(instance.blocks, instance.placement, instances[instance.name]);
  read_items(outline.assembly, {}, assembly);
  for (const Instance& instance : outline.instances)
    read_sets(*this, instance.blocks, instances[instance.name]);
  read_sets(*this, outline.assembly, assembly);
}

/// Reads all nodes before any element, so that a file may use a label before it defines it.
void Model::read_items(const Blocks& blocks, const Motion& placement, Scope& scope) {
  Motion system;
  for (const Block* block : blocks) {
    if (block->keyword == "SYSTEM") system = read_system(deck, *block);
    if (block->keyword == "NODE") read_nodes(*block, system, placement, scope);
  }
  for (const Block* block : blocks)
    if (block->keyword == "ELEMENT") read_elements(*block, scope);
}

Point<3> Model::read_point(const std::vector<Text>& fields) const {
  Point<3> point{}, normal{};
  for (std::size_t i = 1; i < std::min<std::size_t>(fields.size(), 7); ++i)
    (i <= 3 ? point[i - 1] : normal[i - 4]) = deck.real(fields[i]);
  // Decimal commas would otherwise pass for a shell's normal.
  const bool has_points = std::any_of(fields.begin(), fields.end(),
                                      [](Text field) { return field.find('.') != Text::npos; });
  if (fields.size() > 7 || (fields.size() > 4 && !has_points && norm(normal) != 1))
    deck.fail(fields[0],
              "This line has too many numbers for a node. Give its label, and up to three "
              "coordinates with decimal points.");
  return point;
}

void Model::read_nodes(const Block& block, const Motion& system, const Motion& placement,
                       Scope& scope) {
  deck.allow(block, {"NSET", "SYSTEM", "INPUT"});
  const std::string coordinates = canonical(block.find("SYSTEM").value_or("R"));
  if (coordinates != "R" && coordinates != "C")
    deck.fail(block.title,
              "Only SYSTEM=R and SYSTEM=C are supported. Give Cartesian or cylindrical "
              "coordinates.");
  auto* listed = block.find("NSET") ? &scope.nodes.by_block[&block] : nullptr;
  for (const Text line : block.lines) {
    const std::vector<Text> fields = fields_of(line);
    const std::uint64_t node = deck.label(fields[0], "the label of a node");
    const Point<3> given = read_point(fields);
    const Point<3> point = placement(system(coordinates == "C" ? from_cylindrical(given) : given));
    if (points.size() == max_points) deck.fail(line, too_many_points());
    const auto [known, is_new] = scope.nodes.by_label.try_emplace(node, points.size());
    if (is_new)
      points.push_back(point);
    else if (norm(points[known->second] - point) > 0)
      deck.fail(line,
                fmt::format("Node {} is given twice, at different places. Renumber one.", node));
    if (listed != nullptr) listed->push_back(known->second);
  }
}

const ElementKind& Model::read_kind(Text name) {
  const std::string type = canonical(name);
  if (const auto kind = find_element_kind(type)) return kinds_.emplace(type, *kind).first->second;
  if (type.find("C3D5") != std::string::npos || type.find("C3D13") != std::string::npos)
    deck.fail(name,
              "The mesh has pyramids, which cannot be split into hexahedra. Mesh with tetrahedra "
              "alone, or with hexahedra and wedges.");
  deck.fail(name, fmt::format("Element type \"{}\" is not supported. Give these elements a solid, "
                              "plane or shell type, such as C3D8, CPS4 or S4, or remove them.",
                              excerpt(name)));
}

void Model::read_elements(const Block& block, Scope& scope) {
  deck.allow(block, {"TYPE", "ELSET", "INPUT"});
  const Text type = deck.require(block, "TYPE");
  const ElementKind& declared = read_kind(type);
  auto* listed = block.find("ELSET") ? &scope.elements.by_block[&block] : nullptr;
  for (auto line = block.lines.begin(); line != block.lines.end();) {
    std::vector<Text> fields = fields_of(*line++);
    // Gmsh calls its prism of 18 nodes a C3D6 too. Only the first line tells them apart: it is
    // full, with the label and 15 nodes, where a true C3D6 has 6.
    const bool is_gmsh_prism = fields.size() == 16 && canonical(type) == "C3D6";
    const ElementKind& kind = is_gmsh_prism ? gmsh_prism() : declared;
    const std::size_t count = 1 + kind.positions.size();
    if (kind.family != ElementKind::discrete) {
      const std::size_t n_on_first_line = fields.size();
      while (fields.size() < count && line != block.lines.end())
        for (const Text field : fields_of(*line++)) fields.push_back(field);
      const bool is_oriented = kind.family == ElementKind::beam && n_on_first_line == count + 1;
      if (fields.size() != count && !is_oriented)
        deck.fail(fields[0],
                  fmt::format("This element has too {} nodes: a {} takes {}. Correct the line or "
                              "the TYPE. Elements may be of first or second order.",
                              n_on_first_line < count ? "few" : "many", excerpt(type), count - 1));
    }
    if (listed != nullptr) listed->push_back(elements.size());
    add_element(kind, fields, scope);
  }
}

void Model::add_element(const ElementKind& kind, const std::vector<Text>& fields, Scope& scope) {
  const std::uint64_t tag = deck.label(fields[0], "the label of an element");
  if (elements.size() == max_elements) deck.fail(fields[0], too_many_elements());
  const bool is_new = scope.elements.by_label.emplace(tag, elements.size()).second;
  const Element& element = elements.emplace_back(Element{kind.type, tag, connectivity.size()});
  origins_.push_back({fields[0], &scope, &kind});
  if (!is_new) fail(element, "is given twice. Renumber one.");
  dim_ = std::max(dim_, element.shape().dim);
  for (const int position : kind.positions)
    connectivity.push_back(node_of(element, fields[1 + position], scope));
}

Index Model::node_of(const Element& element, Text field, const Scope& scope) const {
  if (const Index* node = scope.nodes.find(field)) return *node;
  if (&scope == &assembly && !instances.all.empty() && field.find('.') != Text::npos) {
    const Index* node =
        look_up(field, scope, [](const Scope& owner, Text name) { return owner.nodes.find(name); });
    if (node != nullptr) return *node;
    fail(element, fmt::format("uses node {}, which no instance has. Give the name of an instance, "
                              "a dot, and the label of one of its nodes.",
                              excerpt(field)));
  }
  const std::uint64_t label = deck.label(field, "the label of a node");
  fail(element, fmt::format("uses node {}, which no *NODE {}lists. Add the node.", label,
                            &scope == &assembly ? "" : "of its part "));
}

std::vector<Scope*> Model::scopes() {
  std::vector<Scope*> all{&assembly};
  for (Scope& instance : instances.all) all.push_back(&instance);
  return all;
}

std::string Model::label(const Element& element) const {
  const Scope& scope = *origins_[index_of(element)].scope;
  return fmt::format("{}{}{}", scope.name, &scope == &assembly ? "" : ".", element.tag);
}

std::string Model::locate(const Element* element) const {
  return deck.locate(element == nullptr ? Text{} : origins_[index_of(*element)].line);
}

}  // namespace sumac::detail::reader::inp
