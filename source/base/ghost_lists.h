#pragma once

// Ghost exchanges for lists on the host that have an entry for each index of a map. Each function
// that takes a map is collective.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "mail.h"
#include "sumac/base/index_map.h"

namespace sumac::detail {

inline std::vector<int> ranks_of(const std::vector<IndexMap::Neighbor>& neighbors) {
  std::vector<int> ranks;
  ranks.reserve(neighbors.size());
  for (const auto& neighbor : neighbors) ranks.push_back(neighbor.rank);
  return ranks;
}

/// Puts the ghost entries behind the owned ones, in the place of whatever was there.
template <class T>
void import_ghosts(const IndexMap& map, std::vector<T>& values) {
  values.resize(map.n_local());
  Mail<T> mail;
  for (const auto& holder : map.ghost_holders()) {
    std::vector<T>& list = mail[holder.rank];
    for (LocalIndex k = 0; k < holder.count; ++k)
      list.push_back(values[map.shared_entries()[holder.offset + k]]);
  }
  mail = deliver(map.communicator(), std::move(mail), ranks_of(map.ghost_owners()));
  for (const auto& owner : map.ghost_owners())
    std::copy_n(mail[owner.rank].begin(), owner.count,
                values.begin() + map.n_owned() + owner.offset);
}

/// Calls `merge(owned entry, ghost entry)` for all copies of each entry, by ascending rank, and
/// gives them all the result.
template <class T, class Merge>
void merge_copies(const IndexMap& map, std::vector<T>& values, const Merge& merge) {
  Mail<T> mail;
  for (const auto& owner : map.ghost_owners()) {
    const auto first = values.begin() + map.n_owned() + owner.offset;
    mail[owner.rank].assign(first, first + owner.count);
  }
  mail = deliver(map.communicator(), std::move(mail), ranks_of(map.ghost_holders()));
  for (const auto& holder : map.ghost_holders()) {
    const std::vector<T>& list = mail[holder.rank];
    for (LocalIndex k = 0; k < holder.count; ++k)
      merge(values[map.shared_entries()[holder.offset + k]], list[k]);
  }
  import_ghosts(map, values);
}

/// Sets each flag on all ranks that store it, if any of them has it set.
inline void unite_flags(const IndexMap& map, std::vector<std::uint8_t>& flags) {
  merge_copies(map, flags, [](std::uint8_t& owned, std::uint8_t ghost) { owned |= ghost; });
}

}  // namespace sumac::detail
