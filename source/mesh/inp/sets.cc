// *NSET, *ELSET, *SURFACE and *TIE, all of which refer to other things by label or by name.

#include <fmt/format.h>

#include <algorithm>

#include "base/sort_unique.h"
#include "mesh/inp/model.h"
#include "mesh/reader/text.h"

namespace sumac::detail::reader::inp {

namespace {

/// Selects the nodes or the elements of a scope, and names them in messages.
struct ItemKind {
  Items Scope::*items;
  const char* noun;
};

constexpr ItemKind of_nodes{&Scope::nodes, "node"}, of_elements{&Scope::elements, "element"};

class SetReader {
 public:
  SetReader(Model& model, Scope& scope) : model_(model), deck_(model.deck), scope_(scope) {}

  void read(const Blocks& blocks) {
    // A set takes the members that another has at that point of the file.
    for (const Block* block : blocks) {
      if (block->keyword == "NODE") add_listed(*block, "NSET", scope_.nodes);
      if (block->keyword == "ELEMENT") add_listed(*block, "ELSET", scope_.elements);
      if (block->keyword == "NSET") read_set(*block, of_nodes);
      if (block->keyword == "ELSET") read_set(*block, of_elements);
    }
    for (Items* items : {&scope_.nodes, &scope_.elements})
      for (Set& set : items->sets.all) sort_unique(set.members);
    for (const Block* block : blocks)
      if (block->keyword == "SURFACE") read_surface(*block);
    for (const Block* block : blocks)
      if (block->keyword == "TIE" || block->keyword == "CONTACTPAIR") read_ties(*block);
  }

 private:
  void add_listed(const Block& block, std::string_view parameter, Items& items) const {
    if (!block.find(parameter)) return;
    std::vector<Index>& members = items.sets[deck_.require(block, parameter)].members;
    const std::vector<Index>& listed = items.by_block.at(&block);
    members.insert(members.end(), listed.begin(), listed.end());
  }

  Set* find_set(Text field, const Scope& scope, ItemKind item_kind) const {
    return model_.look_up(field, scope, [&](const Scope& owner, Text name) {
      return (owner.*item_kind.items).sets.find(name);
    });
  }

  /// Appends the item with this label, or the members of the set with this name.
  void append(Text field, const Scope& scope, ItemKind item_kind, std::vector<Index>& members) {
    const Index* item = model_.look_up(field, scope, [&](const Scope& owner, Text name) {
      return (owner.*item_kind.items).find(name);
    });
    if (item != nullptr) return members.push_back(*item);
    const Set* set = find_set(field, scope, item_kind);
    if (set == nullptr)
      deck_.fail(field, fmt::format("There is no {0} or {0} set \"{1}\"{2}. Define it first, or "
                                    "remove it here.{3}",
                                    item_kind.noun, excerpt(field), within(scope), hint(scope)));
    deck_.count_bytes(sizeof(Index) * set->members.size(), field);
    if (&set->members != &members)
      members.insert(members.end(), set->members.begin(), set->members.end());
  }

  static std::string within(const Scope& scope) {
    return scope.name.empty() ? "" : fmt::format(" in instance \"{}\"", scope.name);
  }

  const char* hint(const Scope& scope) const {
    return scope.name.empty() && !model_.instances.all.empty()
               ? " What belongs to an instance needs INSTANCE=, or the instance's name and a dot."
               : "";
  }

  const Scope& source_of(const Block& block) const {
    if (!block.find("INSTANCE")) return scope_;
    const Text name = deck_.require(block, "INSTANCE");
    const Scope* instance = model_.instances.find(name);
    if (instance == nullptr)
      deck_.fail(name, fmt::format("There is no instance \"{}\". Correct the name, or add its "
                                   "*INSTANCE.",
                                   excerpt(name)));
    return *instance;
  }

  void read_set(const Block& block, ItemKind item_kind) {
    deck_.allow(block, {block.keyword, "ELSET", "GENERATE", "INSTANCE", "INTERNAL", "UNSORTED"});
    const Scope& source = source_of(block);
    std::vector<Index>& members =
        (scope_.*item_kind.items).sets[deck_.require(block, block.keyword)].members;
    if (block.keyword == "NSET" && block.find("ELSET")) {
      std::vector<Index> elements;
      append(deck_.require(block, "ELSET"), source, of_elements, elements);
      for (const Index element : elements) {
        const std::size_t n_nodes = model_.kind(element).positions.size();
        deck_.count_bytes(sizeof(Index) * n_nodes, block.title);
        std::copy_n(model_.nodes(model_.elements[element]), n_nodes, std::back_inserter(members));
      }
    }
    const bool has_ranges = block.find("GENERATE").has_value();
    for (const Text line : block.lines) {
      if (has_ranges) {
        append_range(line, source, item_kind, members);
        continue;
      }
      for (const Text field : fields_of(line))
        if (!field.empty()) append(field, source, item_kind, members);
    }
  }

  /// A range may pass over labels that are not in use.
  void append_range(Text line, const Scope& scope, ItemKind item_kind,
                    std::vector<Index>& members) {
    const std::vector<Text> fields = fields_of(line);
    const auto number = [&](std::size_t i) -> std::uint64_t {
      return i < fields.size() ? deck_.label(fields[i], "a whole number") : 1;
    };
    const std::uint64_t first = number(0), last = number(1), step = number(2);
    if (fields.size() < 2 || fields.size() > 3 || last < first || step == 0)
      deck_.fail(line,
                 "This is no range for GENERATE. Give the first label, a last one that is no "
                 "smaller, and optionally a positive step.");
    const std::uint64_t n_steps = (last - first) / step;
    const auto& by_label = (scope.*item_kind.items).by_label;
    deck_.count_bytes(sizeof(Index) * std::min<double>(n_steps + 1.0, by_label.size()), line);
    const std::size_t size_before = members.size();
    if (n_steps < by_label.size()) {
      for (std::uint64_t i = 0; i <= n_steps; ++i)
        if (const auto entry = by_label.find(first + i * step); entry != by_label.end())
          members.push_back(entry->second);
    } else {
      for (const auto& [label, item] : by_label)
        if (label >= first && label <= last && (label - first) % step == 0) members.push_back(item);
    }
    if (members.size() == size_before)
      deck_.fail(line, fmt::format("There is no {} in this range{}. Correct it, or remove it.{}",
                                   item_kind.noun, within(scope), hint(scope)));
  }

  const Surface& surface_named(Text field) const {
    const Surface* surface = model_.look_up(
        field, scope_, [](const Scope& owner, Text name) { return owner.surfaces.find(name); });
    if (surface == nullptr)
      deck_.fail(field, fmt::format("There is no surface \"{}\"{}. Define it with *SURFACE first.",
                                    excerpt(field), within(scope_)));
    return *surface;
  }

  void read_surface(const Block& block) {
    deck_.allow(block,
                {"NAME", "TYPE", "COMBINE", "CROP", "INTERNAL", "TRIM", "PROPERTY", "DEFINITION",
                 "FILLETRADIUS", "MAXRATIO", "NOOFFSET", "NOTHICK", "SCALETHICK", "REGIONTYPE"});
    Surface& surface = scope_.surfaces[deck_.require(block, "NAME")];
    const std::string type = canonical(block.find("TYPE").value_or("ELEMENT"));
    const std::string combination = canonical(block.find("COMBINE").value_or(""));
    if ((type != "ELEMENT" && type != "NODE") || block.find("CROP") ||
        (!combination.empty() && combination != "UNION"))
      surface.is_skipped = true;
    if (surface.is_skipped) return;
    for (const Text line : block.lines) {
      const std::vector<Text> fields = fields_of(line);
      if (!combination.empty())
        for (const Text field : fields) unite(field, surface);
      else if (type == "NODE")
        read_nodes(fields, surface);
      else
        read_sides(fields, surface);
    }
  }

  void unite(Text field, Surface& whole) {
    const Surface& part = surface_named(field);
    if (&part == &whole) return;
    deck_.count_bytes(sizeof(Surface::Side) * (part.sides.size() + part.nodes.size()), field);
    whole.sides.insert(whole.sides.end(), part.sides.begin(), part.sides.end());
    whole.nodes.insert(whole.nodes.end(), part.nodes.begin(), part.nodes.end());
    whole.is_skipped = whole.is_skipped || part.is_skipped;
    whole.has_unknown_sides = whole.has_unknown_sides || part.has_unknown_sides;
  }

  void read_nodes(const std::vector<Text>& fields, Surface& surface) {
    if (fields.size() > 2)
      deck_.fail(fields[2],
                 "This line is too long. Give one node or node set on each line, and optionally "
                 "its area.");
    append(fields[0], scope_, of_nodes, surface.nodes);
  }

  void read_sides(const std::vector<Text>& fields, Surface& surface) {
    if (fields.size() > 2)
      deck_.fail(fields[2], "This line is too long. Give one element or set, and one side.");
    const std::string side = fields.size() > 1 ? canonical(fields[1]) : "";
    if (side == "INTERIOR" || side == "END1" || side == "END2") {
      surface.is_skipped = true;
      return;
    }
    std::vector<Index> elements;
    if (fields[0].empty()) {  // This stands for the whole model.
      deck_.count_bytes(sizeof(Index) * model_.elements.size(), fields[0]);
      for (Index e = 0; e < model_.elements.size(); ++e) elements.push_back(e);
    } else {
      append(fields[0], scope_, of_elements, elements);
    }
    deck_.count_bytes(sizeof(Surface::Side) * elements.size(), fields[0]);
    for (const Index element : elements) {
      if (const std::optional<Mask> part = read_side(element, side, fields.back()))
        surface.sides.push_back({element, *part});
      else
        surface.has_unknown_sides = true;
    }

    // Abaqus/CAE and Cubit make up such a set for each side.
    if (Set* set = find_set(fields[0], scope_, of_elements)) {
      const std::string name = canonical(set->name), ending = canonical(surface.name) + "_" + side;
      if (name == ending || name == "_" + ending) set->lists_sides = true;
    }
  }

  /// An unknown side is refused on a cell. Elsewhere it cannot be part of a boundary.
  std::optional<Mask> read_side(Index element, const std::string& side, Text field) const {
    const ElementKind& kind = model_.kind(element);
    const ElementShape& shape = kind.type->shape;
    if (side.empty() || side == "EDGE") return Surface::free_faces;
    if (shape.dim < 3 && (side == "SPOS" || side == "SNEG")) return shape.whole();
    // To CalculiX, S1 and S2 are the two faces of a shell. Its first edge is then S3, which other
    // programs write for the third.
    const bool is_shell = kind.family == ElementKind::shell;
    if (is_shell && (side == "S1" || side == "S2")) return shape.whole();
    const char letter = is_shell ? 'E' : 'S';
    if (side.size() == 2 && (side[0] == letter || (side[0] == 'E' && shape.dim == 2)))
      if (const Mask part = kind.side(side[1] - '0'); part != 0) return part;
    if (!model_.is_cell(element)) return std::nullopt;
    deck_.fail(field, fmt::format("Element {} has no side \"{}\". Give {}.",
                                  model_.label(model_.elements[element]), excerpt(field),
                                  shape.dim < 2 ? "SPOS or SNEG"
                                                : fmt::format("one of {0}1 to {0}{1}", letter,
                                                              shape.n_faces())));
  }

  void read_ties(const Block& block) {
    for (const Text line : block.lines) {
      const std::vector<Text> fields = fields_of(line);
      if (fields.size() < 2) deck_.fail(line, "A tie joins two surfaces. Name both.");
      model_.ties.push_back({line, {&surface_named(fields[0]), &surface_named(fields[1])}});
    }
  }

  Model& model_;
  Deck& deck_;
  Scope& scope_;
};

}  // namespace

void read_sets(Model& model, const Blocks& blocks, Scope& scope) {
  SetReader(model, scope).read(blocks);
}

}  // namespace sumac::detail::reader::inp
