#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "mesh/inp/deck.h"
#include "mesh/inp/element_kind.h"
#include "mesh/inp/outline.h"
#include "mesh/reader/mesh_file.h"

namespace sumac::detail::reader::inp {

/// A set of nodes or of elements.
struct Set {
  std::string name;
  std::vector<Index> members;  ///< Positions in `Model::points` or `Model::elements`.
  /// Whether it exists only to list one side of a surface, as "top_S2" does.
  bool lists_sides = false;
};

struct Surface {
  struct Side {
    Index element;
    /// A face of the element, all of a shell or beam, or `free_faces`.
    Mask part;
  };
  static constexpr Mask free_faces = 0;

  std::string name;
  std::vector<Side> sides;
  std::vector<Index> nodes;        ///< A node-based surface has these, and no sides.
  bool is_skipped = false;         ///< It is analytical, cropped or the like.
  bool has_unknown_sides = false;  ///< Unknown sides of elements that are no cells were left out.
};

/// Things in the order of their definition, which are found by any spelling of their names.
template <class Thing>
struct Named {
  std::deque<Thing> all;
  std::map<std::string, Thing*> by_name;

  Thing* find(Text name) const {
    const auto entry = by_name.find(canonical(name));
    return entry == by_name.end() ? nullptr : entry->second;
  }

  /// Makes the thing if it is new.
  Thing& operator[](Text name) {
    Thing*& thing = by_name[canonical(name)];
    if (thing == nullptr) {
      thing = &all.emplace_back();
      thing->name = unquoted(name);
    }
    return *thing;
  }
};

/// The nodes or the elements of a scope.
struct Items {
  std::unordered_map<std::uint64_t, Index> by_label;
  Named<Set> sets;
  /// What each *NODE or *ELEMENT block lists, if it names a set.
  std::map<const Block*, std::vector<Index>> by_block;

  /// The item whose label this is, if any.
  const Index* find(Text label) const;
};

/// An instance or the assembly. Labels and names hold only within their scope.
struct Scope {
  std::string name;  ///< Empty for the assembly.
  Items nodes, elements;
  Named<Surface> surfaces;
};

/// Two surfaces that a *TIE glues together.
struct Tie {
  Text line;
  const Surface* surfaces[2];
};

/// All instances of a deck in their places, with their sets and surfaces.
class Model final : public MeshFile {
 public:
  Model(Deck& deck, const Outline& outline);

  std::string label(const Element& element) const override;

  const ElementKind& kind(Index element) const { return *origins_[element].kind; }
  /// The assembly, and then the instances.
  std::vector<Scope*> scopes();
  bool is_cell(Index element) const { return elements[element].shape().dim == dim_; }

  /// Calls `find(scope, name)` for each way to read "name", "instance.name" or
  /// "assembly.instance.name", until it returns something.
  template <class Find>
  auto look_up(Text field, const Scope& scope, const Find& find) const {
    const std::string whole = unquoted(field);
    const Text name = whole;
    auto found = find(scope, name);
    for (std::size_t start = 0, n_dots = 0; !found && n_dots < 2; ++n_dots) {
      const std::size_t dot = name.find('.', start);
      if (dot == Text::npos) break;
      if (const Scope* instance = instances.find(name.substr(start, dot - start)))
        found = find(*instance, name.substr(dot + 1));
      start = dot + 1;
    }
    return found;
  }

  Deck& deck;
  Named<Scope> instances;
  Scope assembly;
  std::vector<Tie> ties;

 private:
  struct Origin {
    Text line;
    const Scope* scope;
    const ElementKind* kind;
  };

  std::string locate(const Element* element) const override;
  void read_items(const Blocks& blocks, const Motion& placement, Scope& scope);
  Point<3> read_point(const std::vector<Text>& fields) const;
  void read_nodes(const Block& block, const Motion& system, const Motion& placement, Scope& scope);
  const ElementKind& read_kind(Text name);
  void read_elements(const Block& block, Scope& scope);
  void add_element(const ElementKind& kind, const std::vector<Text>& fields, Scope& scope);
  Index node_of(const Element& element, Text field, const Scope& scope) const;

  int dim_ = 0;  ///< The highest dimension of any element.
  std::map<std::string, ElementKind> kinds_;
  std::vector<Origin> origins_;  ///< Where each element was defined.
};

/// Reads the sets, surfaces and ties among the blocks of a scope, once all elements are known.
void read_sets(Model& model, const Blocks& blocks, Scope& scope);

}  // namespace sumac::detail::reader::inp
