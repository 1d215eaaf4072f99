#pragma once

#include <optional>

#include "contacts.h"
#include "forest.h"
#include "sumac/mesh/mesh.h"

namespace sumac::detail {

/// A forest that sumac has grown from roots. Each rank holds its own cells, and the trees that they
/// lie in. Subclasses decide which cells there are; how those meet follows from their keys.
class RootedForest : public Forest {
 public:
  using Pointer = std::shared_ptr<const RootedForest>;

  /// Collective, as is all that follows. Splits all cells, `times` times over.
  virtual Pointer refined(int times) const = 0;
  /// As `Mesh::adapt`. No cell changes by more than one level.
  virtual Pointer adapted(const std::vector<Mark>& marks) const = 0;
  /// Throws an InputError unless cells may differ in level.
  void require_local_refinement() const;

  Nodes number_nodes(int degree) const final;
  void for_each_inner_face(const std::function<void(const InnerFace&)>& visit) const final;
  /// For each cell, the faces and edges that are part of a coarser cell's. They meet at the corner
  /// that the cell shares with its parent. Bit m stands for the face or edge that is normal to the
  /// directions whose bits are set in m.
  std::vector<std::uint8_t> hanging_parts() const;

  std::uint32_t root_of(std::uint32_t tree) const final { return trees()[tree].root; }
  const Trees& trees() const { return *trees_; }

 protected:
  /// Collective. `related` is a forest on the same roots, whose trees may serve again, or null.
  RootedForest(std::shared_ptr<const RootSummary> summary, MPI_Comm communicator,
               std::vector<CellKey> cells, const RootedForest* related);

 private:
  struct Connections {
    explicit Connections(const RootedForest& forest)
        : entities(forest.cell(), forest.keys, forest.trees()), contacts(forest, entities) {}
    CellEntities entities;
    Contacts contacts;
  };

  /// Collective the first time.
  const Connections& connections() const;

  std::shared_ptr<const Trees> trees_;
  mutable std::optional<Connections> connections_;
};

/// Collective. The forest in which all cells are on one level. Refining or coarsening it needs no
/// neighbors. Every such forest is made here, so that the cells of a forest decide how the ranks
/// share them.
RootedForest::Pointer make_conforming_forest(const std::shared_ptr<const RootSummary>& roots,
                                             MPI_Comm comm, int level = 0,
                                             const RootedForest* related = nullptr);

/// Collective. The forest of hypercubes with the `keys` of all ranks, which ascend through the
/// ranks. It is partitioned anew, and has more cells if those were not balanced.
RootedForest::Pointer make_p4est_forest(const std::shared_ptr<const RootSummary>& roots,
                                        MPI_Comm comm, const std::vector<CellKey>& keys);

/// Collective. Hands a conforming forest to p4est, which balances local refinement, and adapts it.
/// Every rank then stores the connectivity of all roots.
RootedForest::Pointer adapt_with_p4est(const RootedForest& conforming,
                                       const std::vector<Mark>& marks);

}  // namespace sumac::detail
