#pragma once

#include <cstddef>

namespace sumac::detail {

/// Asks the system for huge pages, for memory that has not been touched yet. It is only a hint.
void prefer_huge_pages(void* begin, std::size_t bytes);

}  // namespace sumac::detail
