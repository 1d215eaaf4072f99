// Turns the sets and surfaces of an Abaqus model into the groups of a mesh.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "mesh/coarse_mesh.h"
#include "mesh/inp/faces.h"
#include "mesh/inp/model.h"
#include "mesh/inp/ties.h"
#include "mesh/reader/builder.h"
#include "mesh/reader/text.h"

namespace sumac::detail {

namespace reader::inp {
namespace {

/// The materials, the boundaries or the node groups, as sets of cells, of faces or of parts.
class Groups {
 public:
  explicit Groups(const Model& model) : model_(model) {}

  /// A set of the assembly keeps its name. A set of an instance joins the sets of that name in the
  /// other instances, and is "instance.name" wherever the name alone might mean something else. The
  /// assembly must come first.
  void add(const Scope& scope, const std::string& name, const std::vector<Index>& members) {
    if (members.empty()) return;
    const bool in_assembly = &scope == &model_.assembly;
    if (in_assembly) taken_.insert(canonical(name));
    const bool is_hidden = !in_assembly && taken_.count(canonical(name)) > 0;
    if (!is_hidden) extend(name, members);
    if (is_hidden || (!in_assembly && model_.instances.all.size() > 1))
      extend(scope.name + "." + name, members);
  }

  const std::deque<Set>& all() const { return groups_.all; }

 private:
  void extend(const std::string& name, const std::vector<Index>& members) {
    std::vector<Index>& list = groups_[name].members;
    list.insert(list.end(), members.begin(), members.end());
  }

  const Model& model_;
  Named<Set> groups_;
  std::set<std::string> taken_;  ///< The names of the assembly's groups.
};

class Grouper {
 public:
  Grouper(Model& model, const Topology& topology, const FaceFinder& finder)
      : model_(model),
        topology_(topology),
        finder_(finder),
        part_finder_(model, topology),
        materials_(model),
        boundaries_(model),
        node_groups_(model) {
    for (const Scope* scope : model.scopes()) {
      claimed_.clear();
      for (const Surface& surface : scope->surfaces.all)
        add_boundary(*scope, surface.name, finder.of_surface(surface));
      for (const Set& set : scope->elements.sets.all)
        if (!set.lists_sides) add_elements(*scope, set);
      for (const Set& set : scope->nodes.sets.all) add_nodes(*scope, set);
    }
  }

  void add_groups(Builder& builder) const {
    int tag = 0;
    for (const Set& set : materials_.all()) builder.add_material(++tag, set.name, set.members);
    tag = 0;
    std::set<std::string> boundary_names;
    for (const Set& set : boundaries_.all()) {
      builder.add_boundary(++tag, set.name, set.members);
      boundary_names.insert(canonical(set.name));
    }
    for (const Set& set : node_groups_.all()) {
      if (boundary_names.count(canonical(set.name)) > 0 || builder.has_boundary(set.name)) {
        builder.note(fmt::format(
            "A node set \"{}\" that fills no exterior face is ignored under this name, which a "
            "boundary group has too. Rename it.",
            set.name));
        continue;
      }
      std::vector<Part> parts;
      for (const Index member : set.members) parts.push_back(parts_[member]);
      builder.add_node_group(++tag, set.name, parts);
    }
  }

  void add_notes(const Outline& outline, Builder& builder) const {
    std::size_t n_loose = 0;
    bool is_axisymmetric = false;
    for (Index e = 0; e < model_.elements.size(); ++e) {
      n_loose += topology_.cell_of_element[e] == none && finder_.faces_under(e).size == 0;
      is_axisymmetric = is_axisymmetric || model_.kind(e).family == ElementKind::axisymmetric;
    }
    if (is_axisymmetric && topology_.dim == 2)
      builder.note(
          "The elements are axisymmetric, but sumac takes the mesh as plane, with x for the "
          "radius. It solves for a body of revolution only if the equation itself says so.");

    std::vector<std::string> skipped;
    const auto list = [&](const char* what, const std::vector<std::string>& names) {
      const std::size_t n_shown = std::min<std::size_t>(names.size(), 20);
      if (n_shown == 0) return;
      skipped.push_back(fmt::format(
          "{} ({}{})", what, fmt::join(names.begin(), names.begin() + n_shown, ", "),
          n_shown < names.size() ? fmt::format(" and {} more", names.size() - n_shown) : ""));
    };
    list("parts without an instance", outline.unplaced_parts);
    if (n_loose > 0)
      skipped.push_back(
          fmt::format("elements that are neither cells nor faces of cells ({})", n_loose));
    list("sets and surfaces without cells or boundary faces", unused_);
    list("what is no whole boundary face in sets and surfaces", partly_used_);
    list("nodes that fill no vertex, edge or face in sets", with_loose_nodes_);
    list("sets whose name another boundary has", hidden_);
    list("keywords", outline.skipped_keywords);
    if (!skipped.empty()) builder.note(fmt::format("Skipped: {}.", fmt::join(skipped, "; ")));
  }

 private:
  void add_elements(const Scope& scope, const Set& set) {
    std::vector<Index> cells;
    for (const Index element : set.members)
      if (const Index cell = topology_.cell_of_element[element]; cell != none)
        cells.push_back(cell);
    materials_.add(scope, set.name, cells);
    if (cells.empty() || cells.size() < set.members.size())
      add_boundary(scope, set.name, finder_.of_elements(set.members), !cells.empty());
  }

  /// A set that fills no boundary face is a node group.
  void add_nodes(const Scope& scope, const Set& set) {
    const BoundaryPatch patch = finder_.of_nodes(set.members);
    const NodeParts found = patch.faces.empty()
                                ? parts_within(model_, topology_, part_finder_, set.members)
                                : NodeParts();
    if (found.parts.empty()) return add_boundary(scope, set.name, patch);
    std::vector<Index> members(found.parts.size());
    std::iota(members.begin(), members.end(), parts_.size());
    parts_.insert(parts_.end(), found.parts.begin(), found.parts.end());
    node_groups_.add(scope, set.name, members);
    if (found.has_rest) with_loose_nodes_.push_back(name_in_model(scope, set.name));
  }

  static std::string name_in_model(const Scope& scope, const std::string& name) {
    return scope.name.empty() ? name : scope.name + "." + name;
  }

  /// Of a surface, an element set and a node set with one name, the first that has faces says best
  /// which are meant: the nodes of some faces may happen to be all those of another.
  void add_boundary(const Scope& scope, const std::string& name, const BoundaryPatch& patch,
                    bool is_material = false) {
    if (is_material && patch.faces.empty()) return;
    const std::string full_name = name_in_model(scope, name);
    const auto [claim, is_new] = claimed_.try_emplace(canonical(name));
    if (!is_new && patch.faces.empty()) return;
    if (!is_new && !claim->second.empty()) {
      if (claim->second != patch.faces) hidden_.push_back(full_name);
      return;
    }
    claim->second = patch.faces;
    boundaries_.add(scope, name, patch.faces);
    if (patch.faces.empty())
      unused_.push_back(full_name);
    else if (patch.has_rest)
      partly_used_.push_back(full_name);
  }

  const Model& model_;
  const Topology& topology_;
  const FaceFinder& finder_;
  PartFinder part_finder_;
  Groups materials_, boundaries_, node_groups_;
  std::vector<Part> parts_;  ///< The members of node groups are positions in this.
  std::map<std::string, std::vector<Index>> claimed_;  ///< The faces, by name in the scope at hand.
  std::vector<std::string> unused_, partly_used_, with_loose_nodes_, hidden_;
};

}  // namespace
}  // namespace reader::inp

bool is_inp(const std::string& contents) {
  const std::string_view text = reader::without_byte_order_mark(contents);
  const auto first = std::find_if_not(text.begin(), text.end(), reader::is_space);
  return first != text.end() && *first == '*';
}

CoarseMesh parse_inp(const std::string& contents, const std::string& file_name,
                     const ReadFile& read_file, Simplices simplices) {
  using namespace reader;
  inp::Deck deck(contents, file_name, read_file);
  const inp::Outline outline(deck);
  inp::Model model(deck, outline);
  inp::merge_tied_nodes(model);
  straighten(model);
  const Topology topology(model);
  const inp::FaceFinder finder(model, topology);
  inp::check_ties(model, finder);

  Builder builder(model, topology, simplices);
  const inp::Grouper grouper(model, topology, finder);
  grouper.add_groups(builder);
  grouper.add_notes(outline, builder);
  return std::move(builder).mesh();
}

}  // namespace sumac::detail
