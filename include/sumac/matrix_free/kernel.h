#pragma once

#include <type_traits>

#include "sumac/base/detail/kokkos.h"

namespace sumac {

/// Whether a kernel can be copied to a GPU byte for byte. Specialize it as true for a kernel that
/// is not trivially copyable, but holds nothing that lives on the host, such as one with a View.
template <class Kernel>
struct is_device_copyable : std::is_trivially_copyable<Kernel> {};

/// Lets a kernel hold a contiguous device View of rank 1, without owning it. The View must outlive
/// the kernel's use.
template <class T>
class ViewRef {
 public:
  template <class View, class = typename View::memory_space>
  ViewRef(const View& view) : data_(view.data()), size_(view.size()) {
    static_assert(
        View::rank == 1 && !std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
        "sumac: a ViewRef needs a contiguous View of rank 1");
    static_assert(
        Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible,
        "sumac: kernels cannot reach this View; copy it to sumac::MemorySpace");
  }

  SUMAC_FUNCTION T& operator()(std::size_t i) const { return data_[i]; }
  SUMAC_FUNCTION std::size_t size() const { return size_; }

 private:
  T* data_;
  std::size_t size_;
};

namespace detail {

template <class Kernel, class... Arguments>
constexpr bool check_kernel() {
  constexpr bool is_copyable = is_device_copyable<Kernel>::value;
  constexpr bool is_const_callable = std::is_invocable_v<const Kernel&, const Arguments&...>;
  static_assert(is_copyable,
                "sumac: a kernel is copied to the device, so it cannot hold a host container such "
                "as std::vector, std::function or sumac::Vector. Hold numbers, a sumac::Tensor or "
                "a sumac::ViewRef, and pass a Vector or PointData as a further argument of the "
                "loop.");
  static_assert(is_const_callable,
                "sumac: this kernel cannot be called. It must take the cell or face, src, dst, and "
                "one handle for each further argument. Many cells run it at once, so its call "
                "operator must be const and cannot write to members.");
  return is_copyable && is_const_callable;
}

}  // namespace detail
}  // namespace sumac
