#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sumac/base/detail/cell_rule.h"
#include "sumac/matrix_free/detail/device_constraints.h"
#include "sumac/matrix_free/detail/vector_handle.h"
#include "sumac/mesh/boundary_groups.h"

namespace sumac::detail {

struct CellOrder;
template <class Number>
class FaceHalo;

/// The lists that let a CPU prefetch vector entries, and zero `dst` without a pass of its own.
/// Empty on a GPU.
struct CacheHints {
  /// The cache lines of a vector that each batch is likely to miss, and where those of each batch
  /// start. Batches count through all colors.
  DeviceArray<LocalIndex> cold_lines;
  DeviceArray<LocalIndex> cold_starts;
  /// Null for faces, and without `MatrixFreeOptions::zero_lazily`.
  std::shared_ptr<const LazyZeroing> lazy_zeroing;
};

/// The colors of all cells, or of some boundary or interior faces. It knows the element only at run
/// time, so it is compiled once, and it never changes.
template <class Number>
struct Domain {
  std::shared_ptr<const SpaceArrays> space;
  std::shared_ptr<const DeviceConstraints<Number>> constraints;
  CellRule rule;
  MatrixFreeOptions options;
  EntityKind kind = EntityKind::cell;
  /// Which cells each color has. Domains with the same pointer share their `CellBatches`. Null for
  /// faces.
  std::shared_ptr<const CellOrder> order;
  std::vector<Color<Number>> colors;
  /// The `Color::simplex_table` that all colors share.
  DeviceArray<Number> simplex_table;
  CacheHints hints;
  /// For boundary faces, the points in double as [face, in the order of the colors][point][dim].
  std::vector<double> face_points;
  /// For faces, in the order of the colors, their positions in `MeshArrays::boundary_faces` or in
  /// `FacePairs::pairs`.
  std::vector<LocalIndex> face_positions;
  /// For interior faces, the list that `face_positions` refers to.
  std::shared_ptr<const FacePairs> pairs;
  /// Whether faces have all nodes of their cells, and the geometry that gradients need.
  bool reaches_into_cells = false;

  /// A domain of cells remembers the halo and the domain of its interior faces, once they are made.
  /// A run on one rank has no halo.
  mutable std::shared_ptr<FaceHalo<Number>> halo;
  mutable std::weak_ptr<const Domain> interior_faces;

  /// On a mixed space, a domain for each field, all with these colors and this geometry. The DoF
  /// maps in `colors` are then those of field 0.
  std::vector<std::shared_ptr<const Domain>> fields;
  /// What `Color::fields` points into.
  std::vector<Color<Number>> field_colors;
  /// Whether this domain is among the `fields` of a mixed one. Its coloring then respects the nodes
  /// of the other fields too.
  bool is_field = false;
  /// Identifies the quadrature points. Domains with the same pointer accept each other's point
  /// data.
  std::shared_ptr<const void> point_set = std::make_shared<char>();

  int n_fields() const { return space->n_fields(); }
  const Domain& field(int i) const { return fields.empty() ? *this : *fields[i]; }

  MPI_Comm communicator() const { return space->index_map->communicator(); }
  int entity_dim() const { return detail::entity_dim(kind, space->mesh->dim); }
  /// The number of nodes that a cell or a face reads. An interior face has those of its inner cell
  /// and then, if the space is discontinuous, those of its outer one.
  int n_nodes() const {
    const ElementLayout element = space->element();
    if (kind != EntityKind::cell && !reaches_into_cells) return element.nodes_per_face();
    const bool has_two_cells = kind == EntityKind::interior_face && space->is_discontinuous();
    return element.nodes_per_cell() * (has_two_cells ? 2 : 1);
  }
  /// See `DofMap::nodes_per_entry`.
  int nodes_per_entry() const {
    const bool is_listed = kind == EntityKind::boundary_face || !space->is_discontinuous();
    return is_listed ? 1 : space->element().nodes_per_cell();
  }
  int n_points() const { return rule.n_points(entity_dim()); }
  /// Throws if there is no such color.
  const Color<Number>& color(std::size_t index) const {
    if (index >= colors.size())
      throw UsageError("There is no color " + std::to_string(index) + "; this rank has " +
                       std::to_string(colors.size()) + ".");
    return colors[index];
  }
  std::size_t n_batches() const {
    return colors.empty() ? 0 : colors.back().first_batch + colors.back().n_batches;
  }

  NodeMap node_map(const Color<Number>& color) const {
    return {color.local_to_global.data(),
            color.constraint_mask.data(),
            constraints->is_dirichlet().data(),
            /*first_batch=*/0,
            color.first_stand_in_node,
            static_cast<LocalIndex>(color.stand_in_nodes.size()),
            hints.cold_lines.data(),
            hints.cold_starts.data() ? hints.cold_starts.data() + color.first_batch : nullptr,
            static_cast<int>(color.local_to_global.extent(1))};
  }

  /// The cell and its face, for a face in the order of the colors. An interior face gives its inner
  /// cell.
  BoundaryFace side(std::size_t face) const {
    if (kind == EntityKind::boundary_face) return space->mesh->boundary_faces[face_positions[face]];
    const FacePair& pair = pairs->pairs[face_positions[face]];
    return {pair.inner, pair.inner_frame.face()};
  }

  /// The device memory of the colors and the constraints, shared or not.
  std::size_t bytes() const;
};

template <class Number>
using DomainPointer = std::shared_ptr<const Domain<Number>>;

/// Collective. Refuses a space that does not have the given degree and components, or whose cells
/// do not suit the rule. The result shares what arrays it can with other domains on the same mesh,
/// which changes none of its values.
template <class Number>
DomainPointer<Number> make_cell_domain(const std::shared_ptr<const SpaceArrays>& space, int degree,
                                       int n_components, const CellRule& rule,
                                       const MatrixFreeOptions& options);

/// The degree and the number of components that a field is compiled for.
using FieldShape = std::pair<int, int>;

/// Like `make_cell_domain`, for a mixed space with one of `shapes` for each field.
template <class Number>
DomainPointer<Number> make_mixed_domain(const std::shared_ptr<const SpaceArrays>& space,
                                        const std::vector<FieldShape>& shapes, const CellRule& rule,
                                        const MatrixFreeOptions& options);

/// The domain of a mixed space from those of its fields, which have the same colors.
template <class Number>
DomainPointer<Number> join_fields(const std::shared_ptr<const SpaceArrays>& space,
                                  const std::vector<DomainPointer<Number>>& fields);

template <class Number>
DomainPointer<Number> make_boundary_domain(const Domain<Number>& cells,
                                           const BoundaryGroups& groups,
                                           bool reaches_into_cells = false);

/// `faces` are ascending positions in `MeshArrays::boundary_faces`.
template <class Number>
DomainPointer<Number> make_face_domain(const Domain<Number>& cells,
                                       const std::vector<LocalIndex>& faces,
                                       bool reaches_into_cells = false);

/// Collective. The domain of all interior faces. Later calls return the same one while it lives.
template <class Number>
DomainPointer<Number> make_interior_domain(const Domain<Number>& cells);

/// Collective. The interior faces at these ascending positions in `FacePairs::pairs`.
template <class Number>
DomainPointer<Number> make_interior_domain(const Domain<Number>& cells,
                                           const std::vector<LocalIndex>& positions);

/// Throws unless a space is what the element of `subject` is compiled for.
void require_continuity(const SpaceArrays& space, bool is_discontinuous,
                        const std::string& subject);

/// What to compute at each point of a color of cells. Empty views are skipped.
template <class Number>
struct PointGeometry {
  PackView<Number> q_points;
  /// From `allocate_jacobians`.
  PackView<Number> inv_jacobian;
  /// JxW goes into the last entry.
  PackView<Number> JxW;
  /// The upper triangle of JxW J^-1 J^-T, by rows, goes into the first entries.
  PackView<Number> metric;
  /// For straight simplices: one point stands for the cell, whose volume is its JxW.
  bool takes_midpoint_rule = false;
};

/// Fills `result` from the color's `origin` and `shape`. Throws, on this rank only, if a cell is
/// inverted at one of its points.
template <class Number>
void compute_point_geometry(const Domain<Number>& domain, const Color<Number>& color,
                            const PointGeometry<Number>& result);

/// The packs of a view as one array, in the order of `pack_offset`.
template <class Number>
auto flatten(const PackView<Number>& view) {
  return Kokkos::View<Simd<Number>*, MemorySpace, Kokkos::MemoryUnmanaged>(view.data(),
                                                                           view.size());
}

}  // namespace sumac::detail
