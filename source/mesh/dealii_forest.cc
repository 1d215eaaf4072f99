#include "dealii_forest.h"

#include <deal.II/base/multithread_info.h>
#include <deal.II/distributed/tria.h>

#include "../base/exchange.h"
#include "../base/start_up.h"
#include "dealii_periodicity.h"
#include "sumac/base/error.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

template <int dim>
using Distributed = dealii::parallel::distributed::Triangulation<dim>;

/// Stands in for deal.II's MPI_InitFinalize, which cannot follow a Runtime that has started MPI.
void prepare_dealii() {
  prepare_p4est();
  dealii::MultithreadInfo::set_thread_limit(1);
}

/// Prepares deal.II when the Runtime starts, since a user may make a triangulation before any
/// forest of ours.
[[maybe_unused]] const bool starts_with_runtime = (after_mpi_has_started = prepare_dealii, true);

/// One group for each id that any rank has.
std::vector<Group> groups_from_ids(MPI_Comm comm, std::vector<int> ids) {
  sort_unique(ids);
  ids = gather_all(comm, ids);
  sort_unique(ids);
  std::vector<Group> groups;
  groups.reserve(ids.size());
  for (const int id : ids) groups.push_back({id, "", {id}});
  return groups;
}

}  // namespace

template <int dim>
DealiiForest<dim>::DealiiForest(const Triangulation& triangulation)
    : triangulation_(&triangulation),
      on_change_(triangulation_->signals.any_change.connect([this] { is_stale_ = true; })) {
  dimension = dim;
  comm = communicator_of(*triangulation_);
  is_users_triangulation = true;

  const auto* distributed = dynamic_cast<const Distributed<dim>*>(triangulation_);
  tree_of_root_.resize(triangulation_->n_cells(0));
  for (std::uint32_t tree = 0; tree < tree_of_root_.size(); ++tree) {
    const int root =
        distributed ? distributed->get_p4est_tree_to_coarse_cell_permutation()[tree] : tree;
    root_of_tree_.push_back(root);
    tree_of_root_[root] = tree;
    collect(Cell(triangulation_, 0, root), {0, tree, 0});
  }

  count_cells();

  const auto groups = std::make_shared<RootSummary>();
  groups->boundaries = groups_from_ids(comm, boundary_labels);
  groups->materials = groups_from_ids(comm, materials);
  roots = groups;
  periodic_refusal = find_periodic_refusal(*this);
}

template <int dim>
void DealiiForest<dim>::collect(const Cell& cell, const CellKey& key) {
  if (cell->has_children()) {
    for (int c = 0; c < 1 << dim; ++c) collect(cell->child(c), key.child(dim, c));
    return;
  }
  if (!cell->is_locally_owned()) return;

  for (int face = 0; face < 2 * dim; ++face)
    if (cell->at_boundary(face) && !cell->has_periodic_neighbor(face)) {
      boundary_faces.push_back({static_cast<LocalIndex>(cells_.size()), face});
      boundary_labels.push_back(cell->face(face)->boundary_id());
    }
  cells_.push_back(cell);
  keys.push_back(key);
  materials.push_back(cell->material_id());
}

template <int dim>
CellKey DealiiForest<dim>::key_of(const Cell& cell) const {
  if (cell->level() == 0) return {0, tree_of_root_[cell->index()], 0};
  return key_of(cell->parent()).child(dim, cell->parent()->child_iterator_to_index(cell));
}

template <int dim>
auto DealiiForest<dim>::triangulation() const -> const Triangulation& {
  if (is_stale_)
    throw UsageError(
        "The deal.II triangulation behind this space has changed or is gone. Keep it as it is "
        "during set-up, or call from_dealii again.");
  return *triangulation_;
}

template <int dim>
void DealiiForest<dim>::for_each_inner_face(
    const std::function<void(const InnerFace&)>& visit) const {
  triangulation();
  const auto corners = grid_points(dim, {0, 1});
  for (int face = 0; face < 2 * dim; ++face) {
    const auto face_corners = face_indices(dim, 2, face);
    for (LocalIndex c = 0; c < cells_.size(); ++c) {
      const Cell& cell = cells_[c];
      const bool is_periodic = cell->at_boundary(face);
      if (is_periodic && (!cell->has_periodic_neighbor(face) || !periodic_refusal.empty()))
        continue;
      const Cell neighbor = cell->neighbor_or_periodic_neighbor(face);
      if (neighbor->has_children()) continue;

      // The peer shares a whole face with the neighbor, so their vertices can be matched.
      const bool hangs = neighbor->level() < cell->level();
      const Cell peer = hangs ? cell->parent() : cell;
      const int neighbor_face =
          is_periodic ? peer->periodic_neighbor_face_no(face) : peer->neighbor_of_neighbor(face);
      const auto in_neighbor = [&](int v) {
        if (is_periodic)
          return corners[periodic_vertex<dim>(peer, face, v, neighbor, neighbor_face)];
        int match = 0;
        while (neighbor->vertex_index(match) != peer->vertex_index(v)) ++match;
        return corners[match];
      };
      InnerFace inner{c, face, key_of(neighbor), neighbor_face, is_periodic, {}};
      for (std::size_t k = 0; k < face_corners.size(); ++k) {
        // A child's corner v is halfway between its parent's corner v and the one that they share.
        const int v = face_corners[k];
        const int shared = hangs ? keys[c].child_number(dim, keys[c].level) : v;
        inner.corners[k] = 0.5 * (in_neighbor(v) + in_neighbor(shared));
      }
      visit(inner);
    }
  }
}

template class DealiiForest<2>;
template class DealiiForest<3>;

}  // namespace sumac::detail
