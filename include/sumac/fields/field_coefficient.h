#pragma once

#include <variant>

#include "sumac/matrix_free/matrix_free.h"

namespace sumac {
namespace detail {

/// A function on a space of its own, which terms read at their quadrature points.
struct FieldCoefficient {
  std::shared_ptr<const SpaceArrays> space;
  std::variant<const Vector<double>*, const Vector<float>*> vector;
  bool has_values;
  bool has_gradients;

  int n_values() const { return has_values ? space->n_components : 0; }
  int n_entries() const {
    return n_values() + (has_gradients ? space->n_components * space->mesh->dim : 0);
  }

  /// Throws unless the vector has the layout of the space.
  void require_layout() const;
};

/// Collective. Point data that each `refresh` fills with the field's present values, and that holds
/// zeros until then. Throws if the field is on another mesh.
template <class Number>
PointData<Number> follow_field(const DomainPointer<Number>& domain, const FieldCoefficient& field);

template <class Number>
PointData<Number> capture_in_loop(const DomainPointer<Number>& domain,
                                  const FieldCoefficient& field) {
  return follow_field(domain, field);
}

}  // namespace detail

/// The function `vector` of `space` as a coefficient of a kernel, a stock form, a law or a quantity
/// on the same mesh. They see it as point data, with its Dirichlet values. `what` is `values`,
/// `gradients` or `values | gradients`. The values of all components come first, and then
/// d u_c / d x_d by rows.
///
/// It refers to `vector`, which must outlive whatever is built from it. Kernels, residuals and
/// quantities read the vector in each call. The stock forms of an `Operator`, Jacobians and
/// `Multigrid` read it when they are made, and in each `update()`.
template <int dim, class Number, class What = Values>
detail::FieldCoefficient coefficient(const FunctionSpace<dim>& space, const Vector<Number>& vector,
                                     What /*what*/ = {}) {
  static_assert(std::is_same_v<What, Values> || std::is_same_v<What, Gradients> ||
                    std::is_same_v<What, ValuesAndGradients>,
                "sumac: a field is read as values, gradients, or values | gradients");
  detail::FieldCoefficient field{space.arrays(), &vector, !std::is_same_v<What, Gradients>,
                                 !std::is_same_v<What, Values>};
  field.require_layout();
  return field;
}

/// \cond INTERNAL
template <int dim, class Number, class What = Values>
detail::FieldCoefficient coefficient(const FunctionSpace<dim>& /*space*/,
                                     const Vector<Number>&& /*vector*/, What /*what*/ = {}) {
  static_assert(!sizeof(Number),
                "sumac: a coefficient refers to its vector, so that cannot be a temporary");
  return {};
}

template <int dim, class Number, class What = Values>
detail::FieldCoefficient coefficient(const MixedSpace<dim>& /*space*/,
                                     const Vector<Number>& /*vector*/, What /*what*/ = {}) {
  static_assert(!sizeof(Number),
                "sumac: a coefficient is one field, as in coefficient(space.field(i), u.block(i))");
  return {};
}
/// \endcond

}  // namespace sumac
