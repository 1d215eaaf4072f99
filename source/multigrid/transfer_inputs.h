#pragma once

// What the kernels of a transfer read at a DoF.

#include <cstddef>

#include "sumac/base/macros.h"

namespace sumac::detail {

struct EntryOf {
  const float* x;
  SUMAC_FUNCTION float operator()(std::size_t i) const { return x[i]; }
};

/// A null pointer stands for the function one.
struct EntryOrOne {
  const float* x;
  SUMAC_FUNCTION float operator()(std::size_t i) const { return x != nullptr ? x[i] : 1; }
};

}  // namespace sumac::detail
