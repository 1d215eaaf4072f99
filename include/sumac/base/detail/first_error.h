#pragma once

#include <exception>
#include <mutex>

#include "sumac/base/detail/kokkos.h"

namespace sumac::detail {

/// Carries an exception out of a parallel region, which none may leave by itself.
class FirstError {
 public:
  /// Call it in a catch block.
  [[gnu::noinline]] void keep_current() {
    std::call_once(once_, [this] { error_ = std::current_exception(); });
  }

  void rethrow_if_any() const {
    if (!error_) return;
    has_failed_alone = true;
    std::rethrow_exception(error_);
  }

 private:
  std::once_flag once_;
  std::exception_ptr error_;
};

/// A loop over a range whose body may call `refuse`.
template <class Policy, class Body>
void parallel_for_that_may_throw(const char* label, const Policy& policy, const Body& body) {
  if constexpr (on_gpu) {
    Kokkos::parallel_for(label, policy, body);
  } else {
    FirstError error;
    Kokkos::parallel_for(label, policy, [&](std::size_t i) {
      try {
        body(i);
      } catch (...) {
        error.keep_current();
      }
    });
    error.rethrow_if_any();
  }
}

}  // namespace sumac::detail
