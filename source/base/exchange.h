#pragma once

// All the communication that set-up needs.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "collectives.h"
#include "ghost_lists.h"
#include "mail.h"
#include "sort_unique.h"

namespace sumac::detail {

template <class T>
std::size_t position_of(const T& item, const std::vector<T>& sorted) {
  return std::lower_bound(sorted.begin(), sorted.end(), item) - sorted.begin();
}

}  // namespace sumac::detail
