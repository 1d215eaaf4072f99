#pragma once

// Arrays and policies, which hide how Kokkos's versions and back ends differ.

#include <cstddef>
#include <string>
#include <vector>

#include "sumac/base/detail/huge_pages.h"
#include "sumac/base/error.h"
#include "sumac/base/kokkos.h"

namespace sumac::detail {

template <class T>
using DeviceArray = Kokkos::View<T*, MemorySpace>;

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// Host memory that a GPU can copy to and from without staging.
#ifdef KOKKOS_ENABLE_CUDA
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// Makes Kokkos pass the functor as a kernel argument, which saves a copy and a wait.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

inline auto range(std::size_t begin, std::size_t end) {
  return light_weight(
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::size_t>>(begin, end));
}

inline auto range(std::size_t count) { return range(0, count); }

/// An uninitialized View. On a CPU a large one gets huge pages, without which a stream through it
/// stalls on address translation every 4 KB.
template <class View, class... Extents>
View allocate_view(const std::string& label, const Extents&... extents) try {
  View view(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...);
  if (!on_gpu) prefer_huge_pages(view.data(), view.span() * sizeof(typename View::value_type));
  return view;
} catch (const std::exception&) {
  has_failed_alone = true;
  throw;
}

template <class T>
DeviceArray<T> allocate(const std::string& label, std::size_t count) {
  return allocate_view<DeviceArray<T>>(label, count);
}

template <class T>
DeviceArray<T> upload(const std::string& label, const std::vector<T>& values) {
  auto array = allocate<T>(label, values.size());
  if (!values.empty()) Kokkos::deep_copy(array, HostSpan<const T>(values.data(), values.size()));
  return array;
}

/// Lets kernels read a host array, which must outlive the result. Only a GPU gets a copy.
template <class T>
DeviceArray<const T> borrow(const std::string& label, const std::vector<T>& values) {
  if constexpr (on_gpu) return upload(label, values);
  return DeviceArray<const T>(values.data(), values.size());
}

template <class View>
auto download(const View& array) {
  using T = typename View::non_const_value_type;
  std::vector<T> values(array.size());
  if (!values.empty()) Kokkos::deep_copy(HostSpan<T>(values.data(), values.size()), array);
  return values;
}

template <class... Views>
std::size_t bytes_of(const Views&... views) {
  return ((views.size() * sizeof(typename Views::value_type)) + ...);
}

}  // namespace sumac::detail
