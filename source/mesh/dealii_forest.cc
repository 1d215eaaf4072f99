#include "dealii_forest.h"

#include <deal.II/base/multithread_info.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/grid/grid_tools.h>

#include "../base/exchange.h"
#include "../base/start_up.h"
#include "sumac/base/error.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

template <int dim>
using Distributed = dealii::parallel::distributed::Triangulation<dim>;

/// Does what deal.II's MPI_InitFinalize would, unless the program has one.
void start_libraries() {
  if (p4est_package_id >= 0) return;
  p4est_init(nullptr, SC_LP_SILENT);
  dealii::MultithreadInfo::set_thread_limit(1);
}

/// A user's own triangulation may come before any of ours.
[[maybe_unused]] const bool starts_with_runtime = (after_mpi_has_started = start_libraries, true);

template <int dim>
void join_periodic_sides(Distributed<dim>& triangulation, const RootMesh& mesh) {
  using Cell = typename dealii::Triangulation<dim>::cell_iterator;
  std::vector<dealii::GridTools::PeriodicFacePair<Cell>> pairs;
  for (const auto& [from, link] : mesh.links) {
    if (!link.is_periodic || RootFace(link.root, link.face) < from) continue;
    auto& pair = pairs.emplace_back();
    pair.cell[0] = Cell(&triangulation, 0, from.first);
    pair.cell[1] = Cell(&triangulation, 0, link.root);
    pair.face_idx[0] = from.second;
    pair.face_idx[1] = link.face;
    // On the faces that are normal to y, deal.II's axes are z and x, in this order.
    const bool one_is_normal_to_y = dim == 3 && (from.second / 2 == 1) != (link.face / 2 == 1);
    pair.orientation = periodic_orientation(link.swaps_axes != one_is_normal_to_y);
  }
  if (!pairs.empty()) triangulation.add_periodicity(pairs);
}

/// The unrefined triangulation. Only its topology is ever used.
template <int dim>
std::shared_ptr<Distributed<dim>> triangulate(const RootMesh& mesh, MPI_Comm comm) {
  start_libraries();
  const auto corners = grid_points(dim, {0, 1});
  std::vector<dealii::Point<dim>> vertices;
  std::vector<dealii::CellData<dim>> cells(mesh.roots.size());
  for (std::size_t r = 0; r < cells.size(); ++r) {
    cells[r].material_id = mesh.material(r);
    for (int v = 0; v < 1 << dim; ++v) {
      const std::size_t vertex = cells[r].vertices[v] = mesh.roots[r].vertices[v];
      vertices.resize(std::max(vertices.size(), vertex + 1));
      const Point<3> x = mesh.point(r, corners[v]);
      for (int d = 0; d < dim; ++d) vertices[vertex][d] = x[d];
    }
  }
  auto triangulation = std::make_shared<Distributed<dim>>(comm);
  triangulation->create_triangulation(vertices, cells, {});
  for (const auto& cell : triangulation->cell_iterators())
    for (int face = 0; face < 2 * dim; ++face)
      if (cell->at_boundary(face))
        cell->face(face)->set_boundary_id(mesh.boundary_label(cell->index(), face));
  join_periodic_sides(*triangulation, mesh);
  return triangulation;
}

/// A copy of the p4est behind a triangulation. Changing that, and triangulating the result, is much
/// cheaper than changing a copy of the triangulation.
template <int dim>
class Draft {
  using Types = dealii::internal::p4est::types<dim>;
  using Functions = dealii::internal::p4est::functions<dim>;
  using P4est = typename Types::forest;
  using Quadrant = typename Types::quadrant;

 public:
  explicit Draft(const DealiiForest<dim>& original)
      : original_(original),
        p4est_(Functions::copy_forest(const_cast<P4est*>(p4est_of(original)), 0),
               &Functions::destroy) {}

  void split_all() {
    Functions::refine(
        p4est_.get(), 0, [](P4est*, int, Quadrant*) { return 1; }, nullptr);
    partition();
  }

  // New quadrants start with a mark of zero.
  void follow(const std::vector<Mark>& marks) {
    auto mark = marks.begin();
    for (auto t = p4est_->first_local_tree; t <= p4est_->last_local_tree; ++t) {
      auto& quadrants =
          static_cast<typename Types::tree*>(sc_array_index(p4est_->trees, t))->quadrants;
      for (std::size_t q = 0; q < quadrants.elem_count; ++q)
        static_cast<Quadrant*>(sc_array_index(&quadrants, q))->p.user_long =
            static_cast<long>(*mark++);
    }
    const auto splits = [](P4est*, int, Quadrant* q) -> int { return q->p.user_long > 0; };
    const auto merges = [](P4est*, int, Quadrant** family) -> int {
      return std::all_of(family, family + (1 << dim),
                         [](Quadrant* q) { return q->p.user_long < 0; });
    };
    Functions::refine(p4est_.get(), 0, splits, nullptr);
    Functions::coarsen(p4est_.get(), 0, merges, nullptr);
    if constexpr (dim == 2)
      Functions::balance(p4est_.get(), P4EST_CONNECT_FULL, nullptr);
    else
      Functions::balance(p4est_.get(), P8EST_CONNECT_FULL, nullptr);
    partition();
  }

  std::shared_ptr<const Forest> finish() const {
    auto triangulation = triangulate<dim>(*original_.roots, original_.comm);
    triangulation->load(p4est_.get());
    return std::make_shared<DealiiForest<dim>>(triangulation, original_.roots);
  }

 private:
  static const P4est* p4est_of(const DealiiForest<dim>& forest) {
    return dynamic_cast<const Distributed<dim>&>(forest.triangulation()).get_p4est();
  }

  /// Families stay on one rank, so that which of them merge does not depend on the partition.
  void partition() { Functions::partition(p4est_.get(), 1, nullptr); }

  const DealiiForest<dim>& original_;
  std::unique_ptr<P4est, void (*)(P4est*)> p4est_;
};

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

std::shared_ptr<const Forest> Forest::plant(const std::shared_ptr<const RootMesh>& roots,
                                            MPI_Comm comm) {
  if (roots->source.dim == 2)
    return std::make_shared<DealiiForest<2>>(triangulate<2>(*roots, comm), roots);
  return std::make_shared<DealiiForest<3>>(triangulate<3>(*roots, comm), roots);
}

template <int dim>
DealiiForest<dim>::DealiiForest(std::shared_ptr<const Triangulation> triangulation,
                                const std::shared_ptr<const RootMesh>& root_mesh)
    : triangulation_(std::move(triangulation)),
      seam_(dim, root_mesh.get()),
      on_change_(triangulation_->signals.any_change.connect([this] { is_stale_ = true; })) {
  dimension = dim;
  comm = triangulation_->get_communicator();
  is_borrowed = !root_mesh;
  roots = root_mesh;

  const auto* distributed = dynamic_cast<const Distributed<dim>*>(triangulation_.get());
  tree_of_root_.resize(triangulation_->n_cells(0));
  for (std::uint32_t tree = 0; tree < tree_of_root_.size(); ++tree) {
    const int root =
        distributed ? distributed->get_p4est_tree_to_coarse_cell_permutation()[tree] : tree;
    root_of_tree.push_back(root);
    tree_of_root_[root] = tree;
    collect(Cell(triangulation_.get(), 0, root), {0, tree, 0});
  }

  n_global_cells = mpi::sum(comm, static_cast<std::int64_t>(keys.size()));
  min_level = deepest_level(dim);
  for (const CellKey& key : keys) {
    min_level = std::min(min_level, key.level);
    max_level = std::max(max_level, key.level);
  }
  min_level = static_cast<int>(mpi::min(comm, min_level));
  max_level = static_cast<int>(mpi::max(comm, max_level));

  if (is_borrowed) {
    auto groups = std::make_shared<RootMesh>();
    groups->boundaries = groups_from_ids(comm, boundary_labels);
    groups->materials = groups_from_ids(comm, materials);
    roots = groups;
  }
}

template <int dim>
void DealiiForest<dim>::collect(const Cell& cell, const CellKey& key) {
  if (cell->has_children()) {
    for (int c = 0; c < 1 << dim; ++c) collect(cell->child(c), key.child(dim, c));
    return;
  }
  if (cell->is_artificial()) return;
  if (seam_.add(root_of_tree[key.tree], key, cell->is_locally_owned())) seam_cells_.push_back(cell);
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
std::shared_ptr<const Forest> DealiiForest<dim>::refined(int times) const {
  Draft<dim> draft(*this);
  for (int i = 0; i < times; ++i) draft.split_all();
  return draft.finish();
}

template <int dim>
std::shared_ptr<const Forest> DealiiForest<dim>::adapted(const std::vector<Mark>& marks) const {
  Draft<dim> draft(*this);
  draft.follow(marks);
  return draft.finish();
}

template <int dim>
std::vector<std::uint8_t> DealiiForest<dim>::hanging_parts() const {
  std::vector<std::uint8_t> parts(cells_.size());
  if (min_level == max_level) return parts;

  std::vector<bool> is_coarse_edge(triangulation().n_raw_lines());
  for (const auto& cell : triangulation().active_cell_iterators())
    if (!cell->is_artificial())
      for (const auto line : cell->line_indices()) is_coarse_edge[cell->line_index(line)] = true;

  std::map<Cell, std::size_t> place_in_seam;
  for (const Cell& cell : seam_cells_) place_in_seam.emplace(cell, place_in_seam.size());

  constexpr int all_directions = (1 << dim) - 1;
  for (std::size_t c = 0; c < cells_.size(); ++c) {
    const Cell& cell = cells_[c];
    if (keys[c].level == 0) continue;
    const int child = keys[c].child_number(dim, keys[c].level);
    for (int d = 0; d < dim; ++d) {
      const int face = 2 * d + (child >> d & 1);
      if (!cell->at_boundary(face) && cell->neighbor_is_coarser(face)) parts[c] |= 1 << (1 << d);
    }
    for (const auto line : cell->line_indices()) {
      const int from = dealii::GeometryInfo<dim>::line_to_cell_vertices(line, 0);
      const int to = dealii::GeometryInfo<dim>::line_to_cell_vertices(line, 1);
      if ((from == child || to == child) && is_coarse_edge[cell->parent()->line_index(line)])
        parts[c] |= 1 << (all_directions ^ from ^ to);
    }
    const auto in_seam = place_in_seam.find(cell);
    for (int normals = 1; in_seam != place_in_seam.end() && normals < all_directions; ++normals) {
      Point<3> center{};
      for (int d = 0; d < dim; ++d) center[d] = normals >> d & 1 ? child >> d & 1 : 0.5;
      if (seam_.hangs(in_seam->second, center)) parts[c] |= 1 << normals;
    }
  }
  return parts;
}

template <int dim>
std::vector<InnerFace> DealiiForest<dim>::inner_faces() const {
  triangulation();
  const auto corners = grid_points(dim, {0, 1});
  std::vector<InnerFace> faces;
  for (int face = 0; face < 2 * dim; ++face) {
    const auto face_corners = face_indices(dim, 2, face);
    for (LocalIndex c = 0; c < cells_.size(); ++c) {
      const Cell& cell = cells_[c];
      const bool is_periodic = cell->at_boundary(face);
      if (is_periodic && (is_borrowed || !cell->has_periodic_neighbor(face))) continue;
      const Cell neighbor = cell->neighbor_or_periodic_neighbor(face);
      if (neighbor->has_children()) continue;

      // The peer shares a whole face with the neighbor, so their vertices can be matched.
      const bool hangs = neighbor->level() < cell->level();
      const Cell peer = hangs ? cell->parent() : cell;
      const Link* link =
          is_periodic ? &roots->links.at({root_of_tree[keys[c].tree], face}) : nullptr;
      const auto in_neighbor = [&](int v) {
        if (link) return link->carry(face, corners[v], 1.0);
        int match = 0;
        while (neighbor->vertex_index(match) != peer->vertex_index(v)) ++match;
        return corners[match];
      };
      const int neighbor_face = link ? link->face : peer->neighbor_of_neighbor(face);
      InnerFace inner{c, face, key_of(neighbor), neighbor_face, {}};
      for (std::size_t k = 0; k < face_corners.size(); ++k) {
        // A child's corner v is halfway between its parent's corner v and the one that they share.
        const int v = face_corners[k];
        const int shared = hangs ? keys[c].child_number(dim, keys[c].level) : v;
        inner.corners[k] = 0.5 * (in_neighbor(v) + in_neighbor(shared));
      }
      faces.push_back(inner);
    }
  }
  return faces;
}

template class DealiiForest<2>;
template class DealiiForest<3>;

}  // namespace sumac::detail
