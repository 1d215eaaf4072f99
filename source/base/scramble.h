#pragma once

#include <cstdint>

#include "sumac/base/macros.h"

namespace sumac::detail {

/// A one-to-one map whose results look random, for noise that is the same on every run.
SUMAC_FUNCTION std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31)) * 0x9e3779b97f4a7c15U;
  return bits;
}

/// Noise between -1 and 1.
SUMAC_FUNCTION double noise_at(std::uint64_t index) {
  return static_cast<std::int32_t>(scramble(index + 1) >> 32) * 0x1p-31;
}

}  // namespace sumac::detail
