#pragma once

#include <memory>
#include <vector>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/index_map.h"

namespace sumac {
namespace detail {
template <class Number>
class GhostExchange;
}

/// A distributed vector of `float` or `double` in device memory.
///
/// Its value is its owned entries. Ghost entries are a cache, which whoever needs them refreshes.
/// All operations are collective, and refuse a vector of another layout.
template <class Number>
class Vector {
 public:
  using value_type = Number;
  using View = Kokkos::View<Number*, MemorySpace, Kokkos::MemoryUnmanaged>;
  using ConstView = Kokkos::View<const Number*, MemorySpace, Kokkos::MemoryUnmanaged>;

  /// A vector without a layout, which can only be assigned to.
  Vector();
  /// A vector of zeros.
  explicit Vector(std::shared_ptr<const IndexMap> index_map);
  Vector(Vector&&) noexcept;
  Vector& operator=(Vector&&) noexcept;
  ~Vector();

  /// A vector with the same layout and owned entries.
  Vector clone() const;
  /// Trades layouts and storage, and moves no entry.
  void swap(Vector& other) noexcept;

  const std::shared_ptr<const IndexMap>& index_map() const { return index_map_; }
  /// The number of blocks of the index map, or one if it has none.
  int n_blocks() const;

  /// The part that belongs to one field of a `MixedSpace`, as a vector of that field's space. It
  /// shares its entries with this one, and keeps its layout: assigning to it, or swapping it, moves
  /// entries, and ends the program if the layouts differ. A vector without blocks is its block 0.
  Vector& block(int i) &;
  const Vector& block(int i) const&;
  void block(int i) const&& = delete;

  /// The number of entries on all ranks.
  GlobalIndex size() const;

  /// The owned entries, for kernels. The View does not keep them alive.
  View view() &;
  ConstView view() const&;
  void view() const&& = delete;

  /// The owned entries.
  std::vector<Number> copy_to_host() const;
  void copy_from_host(const std::vector<Number>& owned);

  void fill(Number value);
  /// Converts between precisions if need be.
  template <class Other>
  void copy_from(const Vector<Other>& x);
  void scale(Number a);
  /// this += a x
  void add(Number a, const Vector& x);
  /// this = s this + a x
  void scale_and_add(Number s, Number a, const Vector& x);

  /// The inner product, summed in double precision.
  double dot(const Vector& x) const;
  double l2_norm() const;
  /// The largest magnitude of an entry, or NaN if any entry is NaN.
  double max_norm() const;

  /// Copies the owners' entries into the ghosts. Work that touches neither may run between
  /// `_start` and `_finish`.
  void update_ghost_values() const;
  void update_ghost_values_start() const;
  void update_ghost_values_finish() const;

  /// Adds the ghosts to their owners' entries, in a fixed order, and zeroes them. Work that adds
  /// to owned entries alone may run between `_start` and `_finish`.
  void compress();
  void compress_start();
  void compress_finish();

  /// \cond INTERNAL
  /// The owned entries, followed by the ghosts and the stand-ins, except in a block that has no
  /// room for those.
  View storage() const { return storage_; }

  /// This vector or, for a block without room for ghosts and stand-ins, its twin: a copy that has
  /// the room. Updating the ghosts brings the whole twin up to date.
  Vector& with_halo() const;

  /// Calls `edit(i, vector)` with each block or its twin, and keeps the changes.
  template <class Edit>
  void edit_blocks(const Edit& edit) {
    for (int i = 0; i < n_blocks(); ++i) {
      block(i).copy_to_twin();
      edit(i, block(i).with_halo());
      block(i).copy_from_twin();
    }
  }

  /// The two copies do nothing for a vector that needs no twin.
  void copy_to_twin() const;
  void copy_from_twin();

  bool is_block() const { return is_block_; }

  /// Whether `other` is this vector, or one of its blocks.
  bool contains(const Vector& other) const;
  /// Throws a UsageError that names `what` unless this vector has the layout of `expected`.
  void require_layout(const IndexMap& expected, const char* what) const;
  /// \endcond

 private:
  const IndexMap& layout() const;
  bool needs_twin() const { return is_block_ && storage_.size() < layout().n_stored(); }
  void provide_blocks(std::size_t count);
  void swap_storage(Vector& other) noexcept;
  /// The ghost exchange, made on first use. It is null on a rank without neighbours.
  detail::GhostExchange<Number>* exchange() const;

  std::shared_ptr<const IndexMap> index_map_;
  detail::DeviceArray<Number> storage_;
  mutable std::unique_ptr<detail::GhostExchange<Number>> exchange_;

  /// The blocks stay with this object whatever it is assigned, so that references to them remain
  /// valid. Any beyond the index map's number have no layout.
  std::vector<std::unique_ptr<Vector>> blocks_;
  bool is_block_ = false;
  mutable std::unique_ptr<Vector> twin_;
};

}  // namespace sumac
