#pragma once

// What deal.II computes for a function space, as plain arrays. It works on a serial copy of the
// mesh, with deal.II's own elements, quadrature and constraints. From sumac it takes only the
// cells' geometry nodes, the boundary groups, and the numbering in which results are given.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sumac/space/function_space.h"
#include "support/shape_tables.h"

namespace sumac::testing {

enum class Points { gauss, gauss_lobatto };

/// A bilinear form. Terms whose coefficient is not set are left out.
template <int dim>
struct Form {
  using Coefficient = std::function<double(const Point<dim>&)>;

  Coefficient diffusion;  ///< a grad u : grad v
  Coefficient mass;       ///< b u . v
  Coefficient lambda;     ///< lambda div u div v, for `dim` components
  Coefficient mu;         ///< 2 mu eps(u) : eps(v), for `dim` components
  Coefficient robin;      ///< r u . v on the boundary
  /// Where the Robin term acts. Empty for the whole boundary.
  std::vector<std::string> robin_groups;
};

/// FEValues' data for this rank's cells, with points and nodes in lexicographic order.
struct CellValues {
  std::vector<double> q_points;       ///< [cell][point][dim]
  std::vector<double> inv_jacobians;  ///< [cell][point][d][e] is d xi_d / d x_e
  std::vector<double> JxW;            ///< [cell][point]
  std::vector<GlobalIndex> dofs;      ///< [cell][node][component]
};

/// Vectors are the owned entries in sumac's numbering. `apply` and `diagonal` are collective.
template <int dim>
class Reference {
 public:
  /// `space` must not come from `from_dealii`. Throws if deal.II finds other nodes constrained. Its
  /// own periodic constraints are incomplete on some meshes whose periodic edges hang.
  Reference(const FunctionSpace<dim>& space, int n_points_1d, Points points = Points::gauss);

  /// The product with the form's matrix after condensation, which has the identity in the rows and
  /// columns of Dirichlet, hanging and periodic DoFs.
  std::vector<double> apply(const Form<dim>& form, const std::vector<double>& src) const;
  /// The diagonal of that matrix.
  std::vector<double> diagonal(const Form<dim>& form) const;

  CellValues cell_values() const;
  ShapeTables<dim> shape_tables() const;

 private:
  class Implementation;
  std::shared_ptr<const Implementation> implementation_;
};

/// Two quadratic components on a square with hanging nodes next to its boundary, from a DoFHandler
/// with closed constraints: u = (1, 3) on the boundary, and u_1 = u_0 + 2 in the middle of a cell.
FunctionSpace<2> hanging_space_from_dealii();

/// Calls `use` with a quartic space on a cube with hanging nodes and zero boundary values, while
/// its triangulation lives.
void with_cube_from_dealii(const std::function<void(const FunctionSpace<3>&)>& use,
                           int mapping_degree = 1);

}  // namespace sumac::testing
