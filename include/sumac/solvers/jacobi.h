#pragma once

#include "sumac/linalg/vector.h"

namespace sumac {

/// The preconditioner that divides by the operator's diagonal.
template <class Number>
class Jacobi {
 public:
  /// Collective. Throws a SolverError if an entry is zero or not finite.
  explicit Jacobi(Vector<Number>&& diagonal);
  explicit Jacobi(const Vector<Number>& diagonal) : Jacobi(diagonal.clone()) {}

  void vmult(Vector<Number>& dst, const Vector<Number>& src) const;

  const Vector<Number>& inverse_diagonal() const { return inverse_diagonal_; }

 private:
  Vector<Number> inverse_diagonal_;
};

}  // namespace sumac
