#pragma once

#include <map>
#include <utility>

#include "support/reference.h"

namespace sumac::testing {

/// The matrix that deal.II assembles on straight simplices of degree 1 or 2, with the identity for
/// Dirichlet DoFs. Its quadrature is exact to degree 5. It has no periodic constraints, and its
/// Robin term is on the whole boundary. All of it is collective.
class SimplexReference {
 public:
  template <int dim>
  SimplexReference(const FunctionSpace<dim>& space, const Form<dim>& form);

  /// Vectors are the owned entries in sumac's numbering.
  std::vector<double> apply(const std::vector<double>& src) const;
  std::vector<double> diagonal() const;

 private:
  std::shared_ptr<const IndexMap> index_map_;
  /// The matrix's entries by global row and column.
  std::map<std::pair<GlobalIndex, GlobalIndex>, double> entries_;
};

/// The shape tables of a space that `SimplexReference` takes. Cells have the points of sumac's rule
/// of the given `exactness`, and faces those of a rule that is exact to degree 5. Collective.
template <int dim>
ShapeTables<dim> simplex_shape_tables(const FunctionSpace<dim>& space, int exactness);

}  // namespace sumac::testing
