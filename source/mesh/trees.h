#pragma once

#include "root_summary.h"

namespace sumac::detail {

/// What a rank needs of a root in which it has cells.
struct Tree {
  /// The root's number for users, `Root::number`.
  std::uint32_t root;
  /// The connected part that the root is in, as `RootMesh::n_parts` defines it.
  std::uint32_t part;
  int material;
  /// The boundary label of each face. Inner and periodic faces have `inner_label`.
  std::array<int, 6> face_labels;
  /// The numbers of the root's vertices in the whole mesh.
  std::array<std::uint32_t, 8> vertices;
};

/// A rank's share of the roots: a run of trees along the space-filling curve.
class Trees {
 public:
  /// Collective. The trees from `begin` to `end`, or `present` if that has them all.
  static std::shared_ptr<const Trees> fetch(const RootSummary& roots, MPI_Comm comm,
                                            std::uint32_t begin, std::uint32_t end,
                                            const std::shared_ptr<const Trees>& present);

  std::size_t size() const { return trees_.size(); }
  const Tree& operator[](std::uint32_t tree) const { return trees_[tree - begin_]; }
  /// The equally spaced nodes of a root's map, as [node][dim].
  const double* nodes(std::uint32_t tree) const {
    return &nodes_[std::size_t{tree - begin_} * n_coordinates_];
  }

 private:
  /// The number of entries that each tree has in `nodes_`.
  int n_coordinates_ = 0;
  std::uint32_t begin_ = 0;
  std::vector<Tree> trees_;
  std::vector<double> nodes_;
};

}  // namespace sumac::detail
