#pragma once

// The matrix of a form on several fields, from deal.II's shape functions and constraints.

#include <array>
#include <functional>

#include "sumac/space/mixed_space.h"
#include "support/shape_tables.h"

namespace sumac::testing {

/// A number and a vector for each component of all fields in a row: the values and gradients of a
/// function, or what multiplies those of the test function.
template <int dim>
struct Jet {
  std::array<double, 4> values{};
  std::array<Point<dim>, 4> gradients{};
};

template <int dim>
struct CoupledPoint {
  Point<dim> x;
  Point<dim> normal;
  /// The function that the form is linearized at.
  Jet<dim> state;
};

/// Each integrand is linear in the trial function, and may be empty.
template <int dim>
struct CoupledForm {
  using Integrand = std::function<Jet<dim>(const CoupledPoint<dim>& at, const Jet<dim>& trial)>;

  Integrand on_cells;
  Integrand on_boundary{};
};

/// For each field, the owned entries of its block.
using FieldEntries = std::vector<std::vector<double>>;

/// What `vmult`, `vmult_plain` and `diagonal` of an `Operator` must give.
struct CoupledResults {
  FieldEntries product;
  FieldEntries plain_product;
  FieldEntries diagonal;
};

/// The reference for an operator on a mixed space. All its functions are collective.
template <int dim>
class CoupledReference {
 public:
  /// Uses the default quadrature of the highest degree. See `Reference` and `simplex_shape_tables`
  /// for the spaces that it takes.
  explicit CoupledReference(const MixedSpace<dim>& space);
  CoupledReference(MixedSpace<dim> space, std::vector<ShapeTables<dim>> fields)
      : space_(std::move(space)), fields_(std::move(fields)) {}

  const MixedSpace<dim>& space() const { return space_; }

  CoupledResults evaluate(const CoupledForm<dim>& form, const FieldEntries& src,
                          const FieldEntries& state) const;

 private:
  MixedSpace<dim> space_;
  std::vector<ShapeTables<dim>> fields_;
};

/// The ways in which a deal.II program holds a velocity and a pressure.
enum class UserFields { two_dof_handlers, one_dof_handler, nested_system };

/// Calls `use` with the Taylor-Hood space of a curved shell with hanging nodes, while its
/// triangulation lives. That is distributed, or serial on each rank. The velocity is zero on the
/// inner boundary. One pressure is pinned, and another is tied to a distant one.
void with_flow_from_dealii(UserFields fields, bool is_distributed,
                           const std::function<void(const CoupledReference<2>&)>& use);

}  // namespace sumac::testing
