#pragma once

#include <cstdint>

#include "sumac/base/index_map.h"
#include "sumac/matrix_free/detail/jacobian_view.h"
#include "sumac/matrix_free/detail/phase.h"
#include "sumac/matrix_free/options.h"
#include "sumac/mesh/cell_class.h"

namespace sumac {

/// The bits of a cell's `constraint_mask`.
enum ConstraintBits : std::uint8_t {
  has_dirichlet_constraints = 1,
  has_hanging_constraints = 2,
  has_other_constraints = 4
};

namespace detail {

constexpr SUMAC_FUNCTION const char* missing_flag_message(unsigned missing) {
  if ((missing & update_gradients) != 0)
    return "The inverse Jacobians were not computed. Add update_gradients to the update_flags.";
  if ((missing & update_JxW_values) != 0)
    return "JxW was not computed. Add update_JxW_values to the update_flags.";
  return "The quadrature points were not computed. Add update_quadrature_points to the "
         "update_flags.";
}

/// The `ConstraintBits` of a cell that has hanging or periodic nodes.
inline constexpr unsigned has_stand_ins = has_hanging_constraints | has_other_constraints;

/// What a term integrates over.
enum class EntityKind : std::uint8_t { cell, boundary_face, interior_face };

constexpr SUMAC_FUNCTION int entity_dim(EntityKind kind, int dim) {
  return kind == EntityKind::cell ? dim : dim - 1;
}

/// Whether laws on such an entity get gradients, and can test them.
constexpr SUMAC_FUNCTION bool offers_gradients(EntityKind kind) { return kind == EntityKind::cell; }

/// Set in a node index if any component of the node is Dirichlet.
inline constexpr LocalIndex dirichlet_bit = LocalIndex{1} << 31;

/// Decodes an entry of `DofMap::local_to_global`.
struct PackedNode {
  LocalIndex bits;

  /// Where a vector stores the node. For a hanging or periodic node, this is its stand-in.
  SUMAC_FUNCTION LocalIndex index() const { return bits & ~dirichlet_bit; }
  /// Whether any component of the node is Dirichlet.
  SUMAC_FUNCTION bool has_dirichlet() const { return (bits & dirichlet_bit) != 0; }
};

}  // namespace detail

/// The part of a `Color` that depends on no function space: which cells it has, and their geometry.
/// Spaces on one mesh share these Views. Only its members are for users.
template <class Number>
struct CellBatches {
  CellClass cell_class = CellClass::curved;
  UpdateFlags update_flags = update_nothing;
  std::uint32_t n_cells = 0;
  std::uint32_t n_batches = 0;
  /// The number of cells, and of batches, in earlier colors.
  std::uint32_t first_cell = 0;
  std::uint32_t first_batch = 0;

  /// At (batch, point, entry). Cartesian and affine cells store one point, with the determinant in
  /// `JxW`, and multilinear cells none. Only curved cells and faces store `q_points`. A GPU
  /// compresses the `inv_jacobian` of curved cells, so read that by its call operator, or through
  /// `copy_mf_data_to_host`, and not by `data()` or a mirror.
  detail::PackView<Number> q_points;
  detail::JacobianView<Number> inv_jacobian;
  detail::PackView<Number> JxW;
  detail::PackView<Number> normals;

  /// For each lane of each batch, its cell's position among the mesh's local cells.
  detail::DeviceArray<LocalIndex> mesh_cell;
  /// The material tags of each batch.
  detail::DeviceArray<Simd<Number>> material;

  /// \cond INTERNAL
  /// The first vertex at (batch, 0, d), and the rest of the cell's shape relative to it, which
  /// keeps small cells far from the origin accurate. `shape` holds vectors at (batch, 0, i * dim +
  /// d): the columns of a constant Jacobian; or the coefficients of 1, x, y, xy, z, ... in a
  /// multilinear map; or the nodes of a curved one.
  detail::PackView<Number> origin;
  detail::PackView<Number> shape;

  detail::Phase phase = detail::Phase::with_ghosts;
  /// Chunks of this many batches share no DoF, unless the back end adds atomically.
  std::uint32_t batches_per_chunk = 1;
  /// \endcond
};

/// The part of a `Color` that says where the DoFs of one function space are. Only its members are
/// for users.
struct DofMap {
  /// At (batch, node, lane): where a vector stores the node. A hanging or periodic node has a
  /// stand-in behind the vector's ghosts, and `detail::dirichlet_bit` may be set. A discontinuous
  /// cell has only its first node here, and an interior face that of either cell.
  Kokkos::View<LocalIndex***, Kokkos::LayoutRight, MemorySpace> local_to_global;
  /// The `ConstraintBits` of each lane of each batch.
  detail::DeviceArray<std::uint8_t> constraint_mask;

  /// \cond INTERNAL
  /// The hanging or periodic node of each stand-in, and the index of the first stand-in.
  detail::DeviceArray<LocalIndex> stand_in_nodes;
  LocalIndex first_stand_in_node = 0;

  /// How many consecutive nodes each entry of `local_to_global` stands for.
  int nodes_per_entry = 1;

  /// Node i of a cell or face. Call it on the device.
  SUMAC_FUNCTION detail::PackedNode node(std::size_t entity, int i) const {
    const std::size_t width = local_to_global.extent(2);
    return {local_to_global(entity / width, i / nodes_per_entry, entity % width) +
            i % nodes_per_entry};
  }
  /// \endcond
};

namespace detail {

/// The part of a `Color` of faces that gradients need, and what interior faces add to that. It is
/// written in the coordinates of face_pairs.h. Between affine cells, one point stands for a face
/// here and in the `normals`, and `JxW` holds its area.
template <class Number>
struct FaceBatches {
  /// Packs at (batch, point, side * dim + coordinate): the coordinate's derivative along the
  /// normal.
  DeviceArray<Simd<Number>> normal_slopes = {};
  /// Packs at (batch, point, coordinate * dim + d): the surface gradient of the face's coordinate.
  DeviceArray<Simd<Number>> dual_tangents = {};
  /// As [batch][side][lane], the bits of a `FaceFrame`.
  DeviceArray<std::uint8_t> frames = {};
  DeviceArray<Simd<Number>> outer_material = {};
};

}  // namespace detail

/// Cells, or faces, that are launched together, with all that kernels read of them.
///
/// Cell i is lane `i % width` of batch `i / width`, where `width` is `Simd<Number>::width`. Spare
/// lanes of the last batch repeat the last cell. How the Views are packed may change between
/// versions, and `copy_mf_data_to_host` gives them in a form that does not.
template <class Number>
struct Color : CellBatches<Number>, DofMap, detail::FaceBatches<Number> {
  /// The row stride of `DataHost` and of `local_q_point_id`.
  int padding_length = 0;

  /// \cond INTERNAL
  /// See `SimplexTableLayout`. Empty on hypercubes.
  detail::DeviceArray<Number> simplex_table = {};
  /// The quadrature points along an axis of the reference cell. Only multilinear cells have them.
  detail::DeviceArray<Number> line_points = {};
  /// On faces, the weights of the nodes behind a node in its derivative into the cell.
  detail::DeviceArray<Number> inward_slopes = {};
  /// If the faces hang, the matrix from the nodes of a line to those of its lower half.
  detail::DeviceArray<Number> to_lower_half = {};
  /// On a mixed space, each field's version of this color. The array lies on the host.
  const Color* fields = nullptr;
  /// \endcond
};

}  // namespace sumac
