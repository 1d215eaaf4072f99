#pragma once

#include <cstdint>

namespace sumac::detail {

/// One step of a hash function.
inline std::uint64_t hash_in(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0xff51afd7ed558ccdU;
  return hash ^ (hash >> 32);
}

}  // namespace sumac::detail
