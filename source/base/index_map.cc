#include "sumac/base/index_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "mail.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac {
namespace {

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29);
}

/// The rank, offset and length of each list in `mail`, once the lists are concatenated.
std::vector<IndexMap::Neighbor> neighbors(const detail::Mail<LocalIndex>& mail) {
  std::vector<IndexMap::Neighbor> result;
  LocalIndex offset = 0;
  for (const auto& [rank, entries] : mail) {
    result.push_back({rank, offset, static_cast<LocalIndex>(entries.size())});
    offset += result.back().count;
  }
  return result;
}

void require_within_limit(std::size_t n_stored) {
  if (n_stored > IndexMap::max_local_size)
    throw InputError(
        fmt::format("A rank would store {} vector entries, and the limit is {}. Use more ranks.",
                    n_stored, IndexMap::max_local_size));
}

using Blocks = std::vector<std::shared_ptr<const IndexMap>>;

/// The block that is stored last, which is the largest. Its ghosts and stand-ins can then follow
/// its owned entries, as kernels require, and only the smaller blocks have to be copied for a loop.
const std::shared_ptr<const IndexMap>& last_stored(const Blocks& blocks) {
  if (blocks.size() < 2) throw UsageError("IndexMap: give at least two blocks.");
  for (const auto& block : blocks) {
    int relation = MPI_UNEQUAL;
    if (block && block->blocks().empty())
      MPI_Comm_compare(block->communicator(), blocks[0]->communicator(), &relation);
    if (relation != MPI_IDENT && relation != MPI_CONGRUENT)
      throw UsageError(
          "IndexMap: each block must be a map on the same ranks, and have no blocks of its own.");
  }
  return *std::max_element(blocks.rbegin(), blocks.rend(), [](const auto& a, const auto& b) {
    return a->n_global() < b->n_global();
  });
}

}  // namespace

IndexMap::IndexMap(MPI_Comm comm, std::size_t n_owned, std::vector<GlobalIndex> ghosts,
                   std::size_t n_stand_ins, std::uint64_t numbering)
    : comm_(comm), n_owned_(n_owned), n_stand_ins_(n_stand_ins), ghosts_(std::move(ghosts)) {
  const auto count = static_cast<GlobalIndex>(n_owned);
  std::vector<GlobalIndex> starts(mpi::size(comm) + 1);
  MPI_Allgather(&count, 1, MPI_INT64_T, starts.data() + 1, 1, MPI_INT64_T, comm);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  first_owned_ = starts[mpi::rank(comm)];
  n_global_ = starts.back();

  mpi::fail_together(comm, [&] {
    require_within_limit(n_stored());
    if (std::adjacent_find(ghosts_.begin(), ghosts_.end(), std::greater_equal<>()) != ghosts_.end())
      throw UsageError("IndexMap: list the ghosts in ascending order, each once.");
    for (const GlobalIndex ghost : ghosts_)
      if (ghost < 0 || ghost >= n_global_ ||
          (ghost >= first_owned_ && ghost < first_owned_ + count))
        throw UsageError(fmt::format("IndexMap: ghost {} belongs to no other rank.", ghost));
  });
  plan_exchange(starts);

  fingerprint_ = mix(mix(mix(mix(1, mpi::rank(comm)), n_owned), n_stand_ins), numbering);
  for (const GlobalIndex ghost : ghosts_) fingerprint_ = mix(fingerprint_, ghost);
  MPI_Allreduce(MPI_IN_PLACE, &fingerprint_, 1, MPI_UINT64_T, MPI_SUM, comm);
}

IndexMap::IndexMap(const Blocks& blocks)
    : comm_(last_stored(blocks)->communicator()), n_owned_(0), n_stand_ins_(0), blocks_(blocks) {
  const auto& last = last_stored(blocks);
  for (const auto& block : blocks) {
    block_starts_.push_back(n_owned_);
    if (&block != &last) n_owned_ += block->n_owned_;
    first_owned_ += block->first_owned_;
    n_global_ += block->n_global_;
    fingerprint_ = mix(fingerprint_ + 1, block->fingerprint_);
  }
  block_starts_[&last - blocks.data()] = n_owned_;
  n_owned_ += last->n_owned_;
  n_stand_ins_ = last->n_stored() - last->n_owned_;
  mpi::fail_together(comm_, [&] { require_within_limit(n_stored()); });
}

void IndexMap::plan_exchange(const std::vector<GlobalIndex>& range_starts) {
  detail::Mail<LocalIndex> wanted;
  for (auto ghost = ghosts_.begin(); ghost != ghosts_.end();) {
    const auto end = std::upper_bound(range_starts.begin(), range_starts.end(), *ghost);
    const auto start = end - 1;
    std::vector<LocalIndex>& entries = wanted[static_cast<int>(start - range_starts.begin())];
    for (; ghost != ghosts_.end() && *ghost < *end; ++ghost) entries.push_back(*ghost - *start);
  }
  ghost_owners_ = neighbors(wanted);

  const detail::Mail<LocalIndex> offered = detail::deliver(comm_, std::move(wanted));
  ghost_holders_ = neighbors(offered);
  for (const auto& [holder, entries] : offered)
    shared_entries_.insert(shared_entries_.end(), entries.begin(), entries.end());
}

LocalIndex IndexMap::to_local(GlobalIndex global) const {
  if (global >= first_owned_ && global < first_owned_ + static_cast<GlobalIndex>(n_owned_))
    return global - first_owned_;
  const auto found = std::lower_bound(ghosts_.begin(), ghosts_.end(), global);
  if (found == ghosts_.end() || *found != global)
    throw UsageError(fmt::format("IndexMap: this rank does not store entry {}.", global));
  return n_owned_ + (found - ghosts_.begin());
}

}  // namespace sumac
