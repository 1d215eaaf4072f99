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

/// What lets a CPU pass through each vector only once, and ahead of the kernel. Empty on a GPU.
struct CacheHints {
  /// The cache lines of a vector that each batch is likely to miss, and where those of each batch
  /// start. Batches count through all colors.
  DeviceArray<LocalIndex> cold_lines;
  DeviceArray<LocalIndex> cold_starts;
  /// Null for faces, and if the options say so.
  std::shared_ptr<const LazyZeroing> lazy_zeroing;
};

/// The colors of all cells, or of some boundary faces. It knows the element only at run time, so
/// it is compiled once, and it never changes.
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
  /// The one that all colors have.
  DeviceArray<Number> simplex_table;
  CacheHints hints;
  /// For faces, the points in double as [face, in the order of the colors][point][dim].
  std::vector<double> face_points;
  /// For faces, in the same order, their positions in `MeshArrays::boundary_faces`.
  std::vector<LocalIndex> face_positions;

  /// On a mixed space, a domain for each field, all with these colors and this geometry. The DoF
  /// maps in `colors` are then those of field 0.
  std::vector<std::shared_ptr<const Domain>> fields;
  /// What `Color::fields` points into.
  std::vector<Color<Number>> field_colors;
  /// Whether this is one of such `fields`. Its colors then keep apart the nodes of the others too.
  bool is_field = false;
  /// Domains with the same pointer take each other's point data.
  std::shared_ptr<const void> point_set = std::make_shared<char>();

  int n_fields() const { return space->n_fields(); }
  const Domain& field(int i) const { return fields.empty() ? *this : *fields[i]; }

  MPI_Comm communicator() const { return space->index_map->communicator(); }
  int entity_dim() const { return detail::entity_dim(kind, space->mesh->dim); }
  int n_nodes() const {
    const ElementLayout element = space->element();
    return kind == EntityKind::cell ? element.nodes_per_cell() : element.nodes_per_face();
  }
  int n_points() const { return rule.n_points(entity_dim()); }
  std::size_t n_batches() const {
    return colors.empty() ? 0 : colors.back().first_batch + colors.back().n_batches;
  }

  NodeMap node_map(const Color<Number>& color) const {
    return {color.local_to_global.data(),
            color.constraint_mask.data(),
            constraints->is_dirichlet().data(),
            /*first_batch=*/0,
            color.first_scratch_node,
            static_cast<LocalIndex>(color.scratch_nodes.size()),
            hints.cold_lines.data(),
            hints.cold_starts.data() ? hints.cold_starts.data() + color.first_batch : nullptr};
  }

  /// The device memory of the colors and the constraints, shared or not.
  std::size_t bytes() const;
};

template <class Number>
using DomainPointer = std::shared_ptr<const Domain<Number>>;

/// Collective. Refuses a space that does not have the given degree and components, or whose cells
/// do not suit the rule. The result shares what it can with the living domains on the same mesh,
/// and is the same without them.
template <class Number>
DomainPointer<Number> make_cell_domain(const std::shared_ptr<const SpaceArrays>& space, int degree,
                                       int n_components, const CellRule& rule,
                                       const MatrixFreeOptions& options);

/// The degree and the number of components that a field is compiled for.
using FieldShape = std::pair<int, int>;

/// The same for a mixed space.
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
                                           const BoundaryGroups& groups);

/// `faces` are ascending positions in `MeshArrays::boundary_faces`.
template <class Number>
DomainPointer<Number> make_face_domain(const Domain<Number>& cells,
                                       const std::vector<LocalIndex>& faces);

/// What to compute at each point of a color of cells. Empty views are skipped.
template <class Number>
struct PointGeometry {
  PackView<Number> q_points;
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
