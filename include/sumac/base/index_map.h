#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace sumac {

using LocalIndex = std::uint32_t;
using GlobalIndex = std::int64_t;

/// The layout of a distributed vector. Each rank owns a contiguous range of the global indices and
/// stores those entries, followed by its ghosts, which mirror entries of other ranks.
class IndexMap {
 public:
  /// \cond INTERNAL
  /// A run of entries that is exchanged with one other rank.
  struct Neighbor {
    int rank;
    LocalIndex offset;
    LocalIndex count;
  };
  /// \endcond

  /// The most entries that one rank can store.
  static constexpr std::size_t max_local_size = (std::size_t{1} << 31) - 1;

  /// Collective. `ghosts` holds global indices in ascending order. `comm` must outlive the map.
  IndexMap(MPI_Comm comm, std::size_t n_owned, std::vector<GlobalIndex> ghosts = {})
      : IndexMap(comm, n_owned, std::move(ghosts), 0) {}

  /// Collective. The layout of a block vector; see `Vector::block`. Each rank owns its entries of
  /// all `blocks`. The blocks have ghosts, and this map has none.
  explicit IndexMap(const std::vector<std::shared_ptr<const IndexMap>>& blocks);

  /// Empty unless the map was made of blocks.
  const std::vector<std::shared_ptr<const IndexMap>>& blocks() const { return blocks_; }

  /// Where a block starts among this rank's owned entries. Blocks need not lie in their order.
  std::size_t block_start(std::size_t block) const { return block_starts_.at(block); }

  MPI_Comm communicator() const { return comm_; }
  GlobalIndex n_global() const { return n_global_; }
  GlobalIndex first_owned() const { return first_owned_; }
  std::size_t n_owned() const { return n_owned_; }
  std::size_t n_ghosts() const { return ghosts_.size(); }
  /// Owned and ghost entries.
  std::size_t n_local() const { return n_owned_ + ghosts_.size(); }

  GlobalIndex to_global(LocalIndex local) const {
    return local < n_owned_ ? first_owned_ + local : ghosts_[local - n_owned_];
  }
  /// Throws if this rank does not store `global`.
  LocalIndex to_local(GlobalIndex global) const;

  /// \cond INTERNAL
  /// The stand-ins follow the ghosts. They hold values that cells need, such as those of hanging
  /// nodes. `numbering` tells apart maps of equal sizes whose entries mean different things.
  IndexMap(MPI_Comm comm, std::size_t n_owned, std::vector<GlobalIndex> ghosts,
           std::size_t n_stand_ins, std::uint64_t numbering = 0);

  /// The number of owned entries, ghosts and stand-ins.
  std::size_t n_stored() const { return n_local() + n_stand_ins_; }
  /// The owners of our ghosts. Offsets count from the first ghost.
  const std::vector<Neighbor>& ghost_owners() const { return ghost_owners_; }
  /// The ranks that mirror our entries. Offsets point into `shared_entries()`.
  const std::vector<Neighbor>& ghost_holders() const { return ghost_holders_; }
  const std::vector<LocalIndex>& shared_entries() const { return shared_entries_; }
  /// \endcond

  /// Whether vectors of both maps can be mixed. All ranks get the same answer, with no message.
  bool same_layout(const IndexMap& other) const { return fingerprint_ == other.fingerprint_; }

 private:
  void plan_exchange(const std::vector<GlobalIndex>& range_starts);

  MPI_Comm comm_;
  std::size_t n_owned_;
  std::size_t n_stand_ins_;
  GlobalIndex first_owned_ = 0;
  GlobalIndex n_global_ = 0;
  std::uint64_t fingerprint_ = 0;
  std::vector<GlobalIndex> ghosts_;
  std::vector<Neighbor> ghost_owners_;
  std::vector<Neighbor> ghost_holders_;
  std::vector<LocalIndex> shared_entries_;
  std::vector<std::shared_ptr<const IndexMap>> blocks_;
  std::vector<std::size_t> block_starts_;
};

}  // namespace sumac
