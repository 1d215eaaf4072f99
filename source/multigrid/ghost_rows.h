#pragma once

#include "../base/exchange.h"
#include "host_matrix.h"

namespace sumac::detail {

/// Collective. Sends the ghost rows of a share to their owners, and returns what each other rank
/// sent here.
inline Mail<MatrixEntry> exchange_ghost_rows(const MatrixShare& share) {
  const IndexMap& map = *share.map;
  Mail<MatrixEntry> mail;
  for (const auto& owner : map.ghost_owners()) {
    const std::size_t first = map.n_owned() + owner.offset;
    mail[owner.rank] = first < share.n_rows ? global_entries(share, first, first + owner.count)
                                            : std::vector<MatrixEntry>();
  }
  return deliver(map.communicator(), std::move(mail), ranks_of(map.ghost_holders()));
}

}  // namespace sumac::detail
