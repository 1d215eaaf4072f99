#pragma once

#include <exception>
#include <mutex>

namespace sumac::detail {

/// Carries an exception out of a parallel region, which none may leave by itself.
class FirstError {
 public:
  /// Call it in a catch block.
  [[gnu::noinline]] void keep_current() {
    std::call_once(once_, [this] { error_ = std::current_exception(); });
  }

  void rethrow_if_any() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::once_flag once_;
  std::exception_ptr error_;
};

}  // namespace sumac::detail
