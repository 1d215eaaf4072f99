#pragma once

#include <memory>
#include <vector>

#include "sumac/linalg/vector.h"

namespace sumac {

/// The vectors that a singular operator maps to zero, such as the constants of a Neumann problem.
/// It never changes, and is cheap to copy.
template <class Number>
class NullSpace {
 public:
  /// The null space of a regular operator.
  NullSpace() = default;
  /// Collective. The vectors must be independent, and zero on constrained rows.
  explicit NullSpace(std::vector<Vector<Number>> vectors);
  explicit NullSpace(const Vector<Number>& vector);
  // Having no move keeps `basis_` from becoming null.
  NullSpace(const NullSpace&) = default;
  NullSpace& operator=(const NullSpace&) = default;

  /// An orthonormal basis.
  const std::vector<Vector<Number>>& basis() const { return *basis_; }
  bool empty() const { return basis_->empty(); }

  /// Removes the part of `x` that lies in this space.
  void project_out(Vector<Number>& x) const;

 private:
  void extend(Vector<Number> vector);

  std::shared_ptr<std::vector<Vector<Number>>> basis_ =
      std::make_shared<std::vector<Vector<Number>>>();
};

}  // namespace sumac
