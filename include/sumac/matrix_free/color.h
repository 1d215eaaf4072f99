#pragma once

#include <cstdint>

#include "sumac/base/index_map.h"
#include "sumac/base/simd.h"
#include "sumac/matrix_free/cell_class.h"
#include "sumac/matrix_free/options.h"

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

/// When a color runs, relative to the ghost exchange.
enum class Phase : std::uint8_t { during_import, with_ghosts, during_compress };

/// Set in a node index if any component of the node is Dirichlet.
inline constexpr LocalIndex dirichlet_bit = LocalIndex{1} << 31;

/// Decodes an entry of `Color::local_to_global`.
struct PackedNode {
  LocalIndex bits;

  /// Where a vector stores the node. A hanging or periodic one lies in the vector's scratch.
  SUMAC_FUNCTION LocalIndex index() const { return bits & ~dirichlet_bit; }
  /// Whether any component of the node is Dirichlet.
  SUMAC_FUNCTION bool has_dirichlet() const { return (bits & dirichlet_bit) != 0; }
};

/// Packs at (batch, point, entry). The strides suit the back end; see `pack_offset`.
template <class Number>
using PackView = Kokkos::View<Simd<Number>***, Kokkos::LayoutStride, MemorySpace>;

/// A CPU reads one stream, point after point. On a GPU neighbouring threads take neighbouring
/// points of one entry.
constexpr SUMAC_FUNCTION std::size_t pack_offset(int n_points, int n_entries, std::size_t batch,
                                                 std::size_t point, std::size_t entry) {
  return batch * (n_points * n_entries) +
         (on_gpu ? point + entry * n_points : point * n_entries + entry);
}

template <class Number>
PackView<Number> allocate_packs(const std::string& label, std::size_t n_batches, int n_points,
                                int n_entries) {
  const auto stride = [&](int batch, int point, int entry) {
    return pack_offset(n_points, n_entries, batch, point, entry);
  };
  return allocate_view<PackView<Number>>(
      label, Kokkos::LayoutStride(n_batches, stride(1, 0, 0), n_points, stride(0, 1, 0), n_entries,
                                  stride(0, 0, 1)));
}

}  // namespace detail

/// Cells, or boundary faces, that are launched together, with all that kernels read of them.
///
/// Cell i is lane `i % width` of batch `i / width`, where `width` is `Simd<Number>::width`. Spare
/// lanes of the last batch repeat the last cell. How the Views are packed may change between
/// versions, and `copy_mf_data_to_host` gives them in a form that does not.
template <class Number>
struct Color {
  CellClass cell_class = CellClass::curved;
  UpdateFlags update_flags = update_nothing;
  std::uint32_t n_cells = 0;
  std::uint32_t n_batches = 0;
  /// The number of cells, and of batches, in earlier colors.
  std::uint32_t first_cell = 0;
  std::uint32_t first_batch = 0;
  /// The row stride of `DataHost` and of `local_q_point_id`.
  int padding_length = 0;

  /// At (batch, point, entry). Cartesian and affine cells store one point, with the determinant in
  /// `JxW`, and multilinear cells none. Only curved cells and faces store `q_points`.
  detail::PackView<Number> q_points;
  detail::PackView<Number> inv_jacobian;
  detail::PackView<Number> JxW;
  detail::PackView<Number> normals;

  /// At (batch, node, lane): where a vector stores the node. That is its scratch for a hanging or
  /// periodic node, and `detail::dirichlet_bit` may be set.
  Kokkos::View<LocalIndex***, Kokkos::LayoutRight, MemorySpace> local_to_global;
  /// For each lane of each batch.
  detail::DeviceArray<std::uint8_t> constraint_mask;
  /// For each lane of each batch, the position among the mesh's local cells.
  detail::DeviceArray<LocalIndex> mesh_cell;
  /// For each batch.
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
  /// The nodes that the scratch entries of a vector stand for, and the first such entry.
  detail::DeviceArray<LocalIndex> scratch_nodes;
  LocalIndex first_scratch_node = 0;
  /// On a CPU, the cache lines of a vector that a batch is likely to miss, and where those of each
  /// batch start.
  detail::DeviceArray<LocalIndex> cold_lines;
  detail::DeviceArray<LocalIndex> cold_starts;
  /// \endcond
};

}  // namespace sumac
