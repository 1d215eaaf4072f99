#include "dealii_forest.h"

#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/lac/affine_constraints.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "../base/exchange.h"
#include "cell_entities.h"
#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

using DealiiIndex = dealii::types::global_dof_index;

void check_node_count(double n_nodes) {
  constexpr auto limit = std::numeric_limits<DealiiIndex>::max();
  if (n_nodes >= static_cast<double>(limit))
    throw InputError(
        fmt::format("The space would have {:.3g} nodes, and this deal.II counts up to {}. Build it "
                    "with DEAL_II_WITH_64BIT_INDICES.",
                    n_nodes, limit));
}

/// Turns deal.II's numbering into ours, which permutes the range that each rank owns.
class Renumbering {
 public:
  explicit Renumbering(const dealii::IndexSet& owned) : new_index_(owned.n_elements(), untouched) {
    nodes_.n_owned = owned.n_elements();
    nodes_.first_owned = owned.is_empty() ? 0 : owned.nth_index_in_set(0);
  }

  /// Our local index of a node, which gets the next free one if it is new.
  LocalIndex touch(GlobalIndex node) {
    if (owns(node)) {
      LocalIndex& local = new_index_[node - nodes_.first_owned];
      if (local == untouched) local = n_touched_++;
      return local;
    }
    const auto [ghost, is_new] = ghosts_.try_emplace(node, nodes_.n_owned + ghosts_.size());
    if (is_new) nodes_.ghosts.push_back(node);
    return ghost->second;
  }

  /// Collective. Keeps the rows of owned nodes only: an owner sees all cells around its node.
  Nodes finish(MPI_Comm comm, CellNodes cell_nodes, ConstraintRows&& rows) {
    nodes_.cell_nodes = std::move(cell_nodes);
    std::vector<GlobalIndex> foreign = nodes_.ghosts;
    for (const auto& [node, row] : rows)
      for (const auto& master : row.masters)
        if (owns(node) && !owns(master.index)) foreign.push_back(master.index);
    sort_unique(foreign);

    const auto own_index = [&](GlobalIndex node) {
      return nodes_.first_owned + new_index_[node - nodes_.first_owned];
    };
    const auto answers = ask<GlobalIndex>(
        comm, foreign, Owners(comm, nodes_.n_owned > 0 ? &nodes_.first_owned : nullptr),
        [&](GlobalIndex node, auto& answer) { answer.push_back(own_index(node)); });
    const auto translate = [&](GlobalIndex node) {
      if (owns(node)) return own_index(node);
      return *answers[position_of(node, foreign)];
    };

    for (GlobalIndex& ghost : nodes_.ghosts) ghost = translate(ghost);
    nodes_.rows.reserve(rows.size());
    for (auto& [node, row] : rows) {
      if (!owns(node)) continue;
      for (auto& master : row.masters) master.index = translate(master.index);
      nodes_.rows[translate(node)] = std::move(row);
    }
    return std::move(nodes_);
  }

 private:
  static constexpr LocalIndex untouched = std::numeric_limits<LocalIndex>::max();

  bool owns(GlobalIndex node) const {
    return static_cast<std::size_t>(node - nodes_.first_owned) < nodes_.n_owned;
  }

  Nodes nodes_;
  std::vector<LocalIndex> new_index_;
  LocalIndex n_touched_ = 0;
  std::unordered_map<GlobalIndex, LocalIndex> ghosts_;
};

template <int dim>
ConstraintRows hanging_rows(const dealii::DoFHandler<dim>& dof_handler) {
  dealii::AffineConstraints<double> constraints;
  reserve_rows(constraints, dof_handler.locally_owned_dofs(),
               dealii::DoFTools::extract_locally_relevant_dofs(dof_handler));
  dealii::DoFTools::make_hanging_node_constraints(dof_handler, constraints);
  ConstraintRows rows(constraints.n_constraints());
  for (const auto& line : constraints.get_lines()) {
    ConstraintRow& row = rows[line.index];
    row.is_hanging = true;
    row.masters.reserve(line.entries.size());
    for (const auto& [master, weight] : line.entries)
      row.masters.push_back({static_cast<GlobalIndex>(master), weight});
  }
  return rows;
}

}  // namespace

template <int dim>
Nodes DealiiForest<dim>::number_nodes(int degree) const {
  // A lower bound on the count is checked before any memory is spent, and the exact count after.
  check_node_count(static_cast<double>(n_global_cells) * power(degree, dim));
  const dealii::FE_Q<dim> element(degree);
  dealii::DoFHandler<dim> dof_handler(triangulation());
  dof_handler.distribute_dofs(element);
  check_node_count(mpi::sum(comm, static_cast<double>(dof_handler.n_locally_owned_dofs())));

  const auto lexicographic = element.get_poly_space_numbering_inverse();
  std::vector<DealiiIndex> indices(lexicographic.size());

  Renumbering renumbering(dof_handler.locally_owned_dofs());
  const std::vector<int> order = numbering_order(dim, degree);
  std::vector<LocalIndex> cell_nodes(cells_.size() * indices.size());
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    with_dofs(cells_[cell], dof_handler)->get_dof_indices(indices);
    for (const int i : order)
      cell_nodes[cell * indices.size() + i] = renumbering.touch(indices[lexicographic[i]]);
  }

  ConstraintRows rows;
  if (min_level < max_level) rows = hanging_rows(dof_handler);
  const int n = indices.size();
  return renumbering.finish(comm, {n, n, std::move(cell_nodes), {}, {}, {}}, std::move(rows));
}

template Nodes DealiiForest<2>::number_nodes(int) const;
template Nodes DealiiForest<3>::number_nodes(int) const;

}  // namespace sumac::detail
