#pragma once

#include <exception>
#include <mutex>

#include "sumac/base/detail/kokkos.h"

namespace sumac::detail {

/// Carries the first exception out of a parallel region, through which no exception may unwind.
class FirstError {
 public:
  /// Stores the exception of the enclosing catch block, unless one is stored already.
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
