#pragma once

#include <vector>

#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// The local nodes that some cells or faces have in one space. Without a space, they are just
/// numbers for whatever no two may write to at once.
struct NodesInSpace {
  const SpaceArrays* space;
  const CellNodes* nodes;
};

/// Groups cells or faces so that those which run at once write to no common node, not even through
/// the masters of a constraint.
class Coloring {
 public:
  using Entities = std::vector<LocalIndex>;

  /// The entities are the same in all `spaces`, whose arrays must outlive this object.
  explicit Coloring(const std::vector<NodesInSpace>& spaces);

  /// Cuts `entities` into `n_parts` runs, and takes out as much of each as touches no other.
  /// Returns those parts in a row. All have the same size, which is a multiple of `granule`.
  Entities take_separate_parts(Entities& entities, int n_parts, std::size_t granule) const;

  /// Cuts `entities` into chunks of `chunk_size`, and gives each the first color in which it
  /// touches no other chunk. Only the last chunk of a color can be short.
  std::vector<Entities> color_chunks(const Entities& entities, std::size_t chunk_size) const;

 private:
  template <class Visit>
  void for_each_node(LocalIndex entity, const Visit& visit) const;

  struct Field {
    const SpaceArrays* space;
    CellNodeTable nodes;
    /// Where this field starts, in one numbering of the nodes of all fields.
    std::size_t first_node;
    /// The nodes of an entity that suffice to find its conflicts with others.
    std::vector<int> conflict_nodes;
  };

  std::vector<Field> fields_;
  std::vector<bool> has_masters_;
};

}  // namespace sumac::detail
