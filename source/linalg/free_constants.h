#pragma once

#include <memory>
#include <vector>

#include "sumac/linalg/vector.h"

namespace sumac::detail {

/// The connected parts of the mesh, as one scalar field sees them. The vectors are of that field.
template <class Number>
struct FieldParts {
  int field = 0;
  /// The part of each free DoF, and -1 on constrained rows.
  Vector<Number> labels;
  /// The integral of each free DoF's shape function.
  Vector<Number> weights;
};

/// A constant that can be added to a field on one part, and changes no equation.
template <class Number>
struct FreeConstant {
  std::shared_ptr<const FieldParts<Number>> parts;
  int part = 0;
  double volume = 0;
  /// About how many DoFs of the field lie on the longest line across the part.
  double n_dofs_across = 0;
  /// The polynomial degree of the field.
  int degree = 1;
};

/// The constants that a coupled operator leaves undetermined, as that of the pressure in a closed
/// domain. The two projections below are each other's transposes. Together they do what a Lagrange
/// multiplier for each mean would. So the system is regular even where quadrature errors keep a
/// constant from being an exact null vector. All calls are collective.
template <class Number>
class FreeConstants {
 public:
  explicit FreeConstants(std::vector<FreeConstant<Number>> list) : list_(std::move(list)) {}

  const std::vector<FreeConstant<Number>>& list() const { return list_; }

  /// Adds k + 1 to the free entries in the part of constant k.
  void add_labels(Vector<Number>& labels) const;

  /// Shifts the free entries of `u`, so that each field has a mean of zero on its part.
  void remove_means(Vector<Number>& u) const;

  /// Makes the rows of each part sum to zero, by a source that is uniform on the part. Returns the
  /// sums that they had.
  std::vector<double> balance(Vector<Number>& residual) const;

  /// For each constant, the sum of the magnitudes of its rows.
  std::vector<double> magnitudes(const Vector<Number>& residual) const;

  /// The share of the volume of a constant's part on which the source density of `rhs` is below a
  /// tenth of its mean, in magnitude. `sum` is the sum of the part's rows.
  double share_without_source(std::size_t constant, const Vector<Number>& rhs, double sum) const;

 private:
  std::vector<FreeConstant<Number>> list_;
};

}  // namespace sumac::detail
