#pragma once

#include <utility>

namespace sumac::detail {

/// Lives for as long as a linear solver or an eigensolver iterates.
class SolveNesting {
  static inline thread_local bool is_solving_ = false;

 public:
  SolveNesting() = default;
  ~SolveNesting() { is_solving_ = is_inner; }
  SolveNesting(const SolveNesting&) = delete;
  SolveNesting& operator=(const SolveNesting&) = delete;

  /// Whether another solve has called this one.
  const bool is_inner = std::exchange(is_solving_, true);
};

}  // namespace sumac::detail
