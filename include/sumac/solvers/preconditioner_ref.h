#pragma once

#include <optional>

#include "sumac/solvers/jacobi.h"
#include "sumac/solvers/operator_ref.h"

namespace sumac {

/// Like OperatorRef, but it tells a solver of the cases that can be fused into its own kernels.
template <class Number>
class PreconditionerRef {
 public:
  /// No preconditioner.
  PreconditionerRef() = default;
  PreconditionerRef(const Jacobi<Number>& jacobi)
      : target_(jacobi), inverse_diagonal_(&jacobi.inverse_diagonal()) {}
  template <class Preconditioner>
  PreconditionerRef(const Preconditioner& target) : target_(OperatorRef<Number>(target)) {}

  void vmult(Vector<Number>& dst, const Vector<Number>& src) const {
    if (target_)
      target_->vmult(dst, src);
    else
      dst.copy_from(src);
  }

  /// \cond INTERNAL
  bool is_identity() const { return !target_; }
  /// Null unless this refers to a Jacobi.
  const Vector<Number>* inverse_diagonal() const { return inverse_diagonal_; }
  /// \endcond

 private:
  std::optional<OperatorRef<Number>> target_;
  const Vector<Number>* inverse_diagonal_ = nullptr;
};

}  // namespace sumac
