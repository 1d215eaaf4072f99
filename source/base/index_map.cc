#include "sumac/base/index_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac {
namespace {

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29);
}

std::vector<int> offsets_of(const std::vector<int>& counts) {
  std::vector<int> offsets(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
  return offsets;
}

std::vector<IndexMap::Neighbor> neighbors(const std::vector<int>& counts,
                                          const std::vector<int>& offsets) {
  std::vector<IndexMap::Neighbor> result;
  for (std::size_t rank = 0; rank < counts.size(); ++rank)
    if (counts[rank] > 0)
      result.push_back({static_cast<int>(rank), static_cast<LocalIndex>(offsets[rank]),
                        static_cast<LocalIndex>(counts[rank])});
  return result;
}

}  // namespace

IndexMap::IndexMap(MPI_Comm comm, std::size_t n_owned, std::vector<GlobalIndex> ghosts,
                   std::size_t n_scratch, std::uint64_t numbering)
    : comm_(comm), n_owned_(n_owned), n_scratch_(n_scratch), ghosts_(std::move(ghosts)) {
  const auto count = static_cast<GlobalIndex>(n_owned);
  std::vector<GlobalIndex> starts(mpi::size(comm) + 1);
  MPI_Allgather(&count, 1, MPI_INT64_T, starts.data() + 1, 1, MPI_INT64_T, comm);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  first_owned_ = starts[mpi::rank(comm)];
  n_global_ = starts.back();

  mpi::fail_together(comm, [&] {
    if (n_stored() > max_local_size)
      throw InputError(
          fmt::format("A rank would store {} vector entries, and the limit is {}. "
                      "Use more ranks.",
                      n_stored(), max_local_size));
    if (std::adjacent_find(ghosts_.begin(), ghosts_.end(), std::greater_equal<>()) != ghosts_.end())
      throw UsageError("IndexMap: list the ghosts in ascending order, each once.");
    for (const GlobalIndex ghost : ghosts_)
      if (ghost < 0 || ghost >= n_global_ ||
          (ghost >= first_owned_ && ghost < first_owned_ + count))
        throw UsageError(fmt::format("IndexMap: ghost {} belongs to no other rank.", ghost));
  });
  plan_exchange(starts);

  fingerprint_ = mix(mix(mix(mix(1, mpi::rank(comm)), n_owned), n_scratch), numbering);
  for (const GlobalIndex ghost : ghosts_) fingerprint_ = mix(fingerprint_, ghost);
  MPI_Allreduce(MPI_IN_PLACE, &fingerprint_, 1, MPI_UINT64_T, MPI_SUM, comm);
}

void IndexMap::plan_exchange(const std::vector<GlobalIndex>& range_starts) {
  const std::size_t n_ranks = range_starts.size() - 1;
  std::vector<int> wanted(n_ranks);
  std::vector<LocalIndex> entries_at_owner;
  entries_at_owner.reserve(ghosts_.size());
  std::size_t owner = 0;
  for (const GlobalIndex ghost : ghosts_) {
    while (ghost >= range_starts[owner + 1]) ++owner;
    ++wanted[owner];
    entries_at_owner.push_back(ghost - range_starts[owner]);
  }

  std::vector<int> offered(n_ranks);
  MPI_Alltoall(wanted.data(), 1, MPI_INT, offered.data(), 1, MPI_INT, comm_);
  const auto wanted_offsets = offsets_of(wanted);
  const auto offered_offsets = offsets_of(offered);
  shared_entries_.resize(offered_offsets.back());
  MPI_Alltoallv(entries_at_owner.data(), wanted.data(), wanted_offsets.data(), MPI_UINT32_T,
                shared_entries_.data(), offered.data(), offered_offsets.data(), MPI_UINT32_T,
                comm_);
  ghost_owners_ = neighbors(wanted, wanted_offsets);
  ghost_holders_ = neighbors(offered, offered_offsets);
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
