#pragma once

#include "dealii_versions.h"

#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/grid/tria.h>

#include <memory>
#include <vector>

#include "forest.h"
#include "seam.h"

namespace sumac::detail {

/// A forest that is a deal.II triangulation: our own, on p4est, or a user's.
template <int dim>
class DealiiForest final : public Forest {
 public:
  using Triangulation = dealii::Triangulation<dim>;
  using Cell = typename Triangulation::cell_iterator;

  /// Collective. Without `root_mesh` the triangulation is a user's, whose ids become the groups.
  DealiiForest(std::shared_ptr<const Triangulation> triangulation,
               const std::shared_ptr<const RootMesh>& root_mesh);

  std::shared_ptr<const Forest> refined(int times) const override;
  std::shared_ptr<const Forest> adapted(const std::vector<Mark>& marks) const override;
  Nodes number_nodes(int degree) const override;
  std::vector<InnerFace> inner_faces() const override;
  std::vector<std::uint8_t> hanging_parts() const override;

  /// Throws if it is a user's, and has changed or gone.
  const Triangulation& triangulation() const;
  /// In the order of `keys`.
  const std::vector<Cell>& cells() const { return cells_; }

 private:
  void collect(const Cell& cell, const CellKey& key);
  CellKey key_of(const Cell& cell) const;

  std::shared_ptr<const Triangulation> triangulation_;
  std::vector<std::uint32_t> tree_of_root_;
  std::vector<Cell> cells_;
  Seam seam_;
  std::vector<Cell> seam_cells_;
  bool is_stale_ = false;
  boost::signals2::scoped_connection on_change_;
};

/// The same cell, as `dof_handler` sees it.
template <int dim>
typename dealii::DoFHandler<dim>::cell_iterator with_dofs(
    const typename DealiiForest<dim>::Cell& cell, const dealii::DoFHandler<dim>& dof_handler) {
  return {&cell->get_triangulation(), cell->level(), cell->index(), &dof_handler};
}

}  // namespace sumac::detail
