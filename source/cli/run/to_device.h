#pragma once

#include <vector>

#include "sumac/base/kokkos.h"

namespace sumac::cli {

template <class T>
Kokkos::View<T*, MemorySpace> to_device(const std::vector<T>& values) {
  using OnHost = Kokkos::View<const T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  Kokkos::View<T*, MemorySpace> copy("code", values.size());
  Kokkos::deep_copy(copy, OnHost(values.data(), values.size()));
  return copy;
}

}  // namespace sumac::cli
