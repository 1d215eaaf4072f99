#pragma once

#include <map>

#include "../linalg/free_constants.h"
#include "sumac/operators/operator.h"

namespace sumac::detail {

/// What the search knows of the rows of one field from the mesh alone.
template <class Number>
struct FieldRows {
  /// The nodes of this rank's boundary faces.
  DeviceArray<LocalIndex> boundary_nodes;
  /// See `gradient_errors`. Empty until a product exceeds rounding error.
  Vector<Number> quadrature_errors;
};

/// Finds the free constants of a coupled operator from its products alone, and remembers them.
template <class Number>
class ConstantSearch {
 public:
  /// Collective. `A` is the same operator in each call, and `system` has its cells. The result is
  /// null if there are no such constants.
  std::shared_ptr<const FreeConstants<Number>> find(const Operator<Number>& A,
                                                    const Domain<Number>& system);

  /// Makes the next `find` look again. What depends on the mesh alone is kept.
  void expire() { is_current_ = false; }

  std::size_t bytes() const;

 private:
  /// For each field that has passed the quick test, a candidate constant for each part of the mesh.
  std::map<int, std::vector<FreeConstant<Number>>> candidates_;
  /// The rows of each field. Empty until there is a candidate.
  std::vector<FieldRows<Number>> rows_;
  std::shared_ptr<const FreeConstants<Number>> found_;
  bool is_current_ = false;
};

}  // namespace sumac::detail
