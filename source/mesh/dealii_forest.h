#pragma once

#include "dealii_versions.h"

#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/grid/tria.h>

#include <memory>
#include <vector>

#include "forest.h"

namespace sumac::detail {

/// A user's deal.II triangulation, whose boundary and material ids become the groups.
template <int dim>
class DealiiForest final : public Forest {
 public:
  using Triangulation = dealii::Triangulation<dim>;
  using Cell = typename Triangulation::cell_iterator;

  /// Collective.
  explicit DealiiForest(const Triangulation& triangulation);

  Nodes number_nodes(int degree) const override;
  void for_each_inner_face(const std::function<void(const InnerFace&)>& visit) const override;
  std::uint32_t root_of(std::uint32_t tree) const override { return root_of_tree_[tree]; }

  /// Throws if the triangulation has changed or is gone.
  const Triangulation& triangulation() const;
  /// Our cells, in the order of `keys`.
  const std::vector<Cell>& cells() const { return cells_; }

 private:
  void collect(const Cell& cell, const CellKey& key);
  CellKey key_of(const Cell& cell) const;

  const Triangulation* triangulation_;
  std::vector<std::uint32_t> root_of_tree_;
  std::vector<std::uint32_t> tree_of_root_;
  std::vector<Cell> cells_;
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
