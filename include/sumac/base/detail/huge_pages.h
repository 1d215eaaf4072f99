#pragma once

#include <cstddef>

namespace sumac::detail {

/// Asks the system for huge pages, for memory that has not been touched yet. It is only a hint.
void prefer_huge_pages(void* begin, std::size_t bytes);

/// Reserves room in an empty vector. On huge pages, a large one fills several times as fast.
template <class Vector>
void reserve_huge(Vector& vector, std::size_t count) {
  vector.reserve(count);
  prefer_huge_pages(vector.data(), count * sizeof(typename Vector::value_type));
}

}  // namespace sumac::detail
