#pragma once

// A form describes an integral without naming a degree, a precision or a mesh, so that an
// `Operator` and each level of a multigrid hierarchy can bind it to a `MatrixFree` of their own.

#include "sumac/fields/field_coefficient.h"
#include "sumac/matrix_free/matrix_free.h"

namespace sumac {

/// A function of `(point)` or `(point, material)` that is tabulated wherever a form is bound.
/// Kernels see it as point data. A problem binds its Jacobian only when it first needs it, so
/// capture by value.
template <class Function>
struct Coefficient {
  Function function;
};

template <class Function>
Coefficient<Function> coefficient(Function function) {
  return {std::move(function)};
}

namespace detail {

/// The base of all forms. Each has `bind(matrix_free, inputs)`, which returns a `Term`.
struct Form {
  /// The most that the form reads of the cells' geometry, for a field with so many components.
  static constexpr unsigned cell_geometry(int /*n_components*/) { return update_everything; }
};

template <class Element>
constexpr void require_one_field() {
  static_assert(!is_mixed<Element>,
                "sumac: this term acts on one field, so on a MixedElement write on_field<i>(term)");
}

/// Whether a term is pointwise physics, which need not be linear.
template <class Term>
inline constexpr bool is_physics = false;
template <class Term>
inline constexpr bool is_physics<std::vector<Term>> = is_physics<Term>;

/// A std::vector of terms counts as its elements, so their number can be chosen at run time.
template <class Term>
inline constexpr bool is_list = false;
template <class Term>
inline constexpr bool is_list<std::vector<Term>> = true;

template <class Term, class Function>
auto map_list(const std::vector<Term>& list, const Function& function) {
  std::vector<decltype(function(list[0]))> results;
  results.reserve(list.size());
  for (const Term& term : list) results.push_back(function(term));
  return results;
}

/// Gives a term the vectors and point data that its form names. Multigrid passes another class,
/// which supplies each level's version of them.
struct SameInputs {
  template <class Input>
  const Input& operator()(const Input& input) const {
    return input;
  }

  template <class Number>
  static PointData<Number> at_points(const FieldCoefficient& field,
                                     const DomainPointer<Number>& domain) {
    return follow_field(domain, field);
  }
};

/// Precedes the inputs among the arguments of an `Operator`, so that no other argument is mistaken
/// for them.
struct BoundWith {};

template <class Function>
Coefficient<Function> capture(const Coefficient<Function>& coefficient) {
  return coefficient;
}

inline FieldCoefficient capture(const FieldCoefficient& field) { return field; }

template <int dim, class Number, class Inputs, class Given>
const Vector<Number>* resolve(const DomainPointer<Number>& domain, Inputs& inputs,
                              const Vector<Given>* vector) {
  const Vector<Number>& resolved = inputs(*vector);
  resolved.require_layout(*domain->space->index_map, "A vector in the form");
  return &resolved;
}

template <int dim, class Number, class Inputs, class Given>
PointData<Number> resolve(const DomainPointer<Number>& domain, Inputs& inputs,
                          const PointData<Given>& data) {
  PointData<Number> resolved = inputs(data);
  resolved.require_domain(*domain);
  return resolved;
}

template <int dim, class Number, class Inputs, class Function>
PointData<Number> resolve(const DomainPointer<Number>& domain, Inputs& /*inputs*/,
                          const Coefficient<Function>& coefficient) {
  return tabulate<dim>(domain, coefficient.function);
}

/// Whoever reads the result calls its `refresh` first.
template <int dim, class Number, class Inputs>
PointData<Number> resolve(const DomainPointer<Number>& domain, Inputs& inputs,
                          const FieldCoefficient& field) {
  return inputs.at_points(field, domain);
}

template <int dim, class Number, class Inputs, class Other>
PointData<Number> resolve(const DomainPointer<Number>& domain, Inputs& /*inputs*/,
                          const Other& other) {
  static_assert(!sizeof(Other), "sumac: wrap a function in coefficient() to give it to a form");
  return tabulate<dim>(domain, other);
}

template <class Batch, class Number, class Kernel, class... Captured>
std::unique_ptr<Term<Number>> make_kernel_term(const DomainPointer<Number>& domain,
                                               const Kernel& kernel, Captured... arguments) {
  if constexpr (check_degree_is_named<typename Batch::Element>())
    return std::make_unique<KernelTerm<Batch, Kernel, Captured...>>(domain, kernel, arguments...);
  else
    return nullptr;
}

template <EntityKind kind, class Kernel, class... Captured>
struct KernelForm : Form {
  Kernel kernel;
  std::tuple<Captured...> arguments;
  BoundaryGroups groups;

  template <class Element>
  auto domain_on(const MatrixFree<Element>& matrix_free) const {
    if constexpr (kind == EntityKind::cell) {
      return matrix_free.domain();
    } else if constexpr (kind == EntityKind::boundary_face) {
      return make_boundary_domain(*matrix_free.domain(), groups, /*reaches_into_cells=*/true);
    } else {
      check_has_interior_faces<Element>();
      return make_interior_domain(*matrix_free.domain());
    }
  }

  template <class Element, class Inputs>
  auto bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    using Batch = BatchOf<kind, Element>;
    const auto domain = domain_on(matrix_free);
    return std::apply(
        [&](const auto&... captured) {
          return make_kernel_term<Batch>(domain, kernel,
                                         resolve<Element::dim>(domain, inputs, captured)...);
        },
        arguments);
  }
};

/// Whether a form, or a list of them, integrates over interior faces alone.
template <class Form>
inline constexpr bool is_on_interior_faces = false;
template <class Kernel, class... Captured>
inline constexpr bool
    is_on_interior_faces<KernelForm<EntityKind::interior_face, Kernel, Captured...>> = true;
template <class Form>
inline constexpr bool is_on_interior_faces<std::vector<Form>> = is_on_interior_faces<Form>;

/// A bare kernel counts as a cell term without further arguments.
template <class FormOrKernel, class Element, class Inputs>
std::unique_ptr<Term<typename Element::Number>> bind_form(const FormOrKernel& form,
                                                          const MatrixFree<Element>& matrix_free,
                                                          Inputs& inputs) {
  static_assert(!is_physics<FormOrKernel>,
                "sumac: an Operator is linear. Give physics, loads and boundary data to Residual, "
                "load_vector or NonlinearProblem, or wrap them in jacobian().");
  if constexpr (std::is_base_of_v<Form, FormOrKernel>)
    return form.bind(matrix_free, inputs);
  else
    return make_kernel_term<Cell<Element>>(matrix_free.domain(), form);
}

template <class Argument>
auto capture_in_form(Argument&& argument) {
  auto captured = capture(argument);
  static_assert(std::is_lvalue_reference_v<Argument> || !std::is_pointer_v<decltype(captured)>,
                "sumac: a form refers to its vectors, so they cannot be temporaries");
  return captured;
}

template <class Argument>
using CapturedInForm = decltype(capture_in_form(std::declval<Argument>()));

}  // namespace detail

/// The sum over all cells of `kernel(cell, src, dst, handles...)`. Each of `arguments` is a
/// `coefficient`, a `PointData`, or a `Vector` that outlives whatever is built from the form.
template <class Kernel, class... Arguments>
auto cell_term(const Kernel& kernel, Arguments&&... arguments) {
  return detail::KernelForm<detail::EntityKind::cell, Kernel, detail::CapturedInForm<Arguments>...>{
      {}, kernel, {detail::capture(arguments)...}, {}};
}

/// Like `cell_term`, over the faces in any of `groups`, or over the whole boundary if none is
/// named. Each of `arguments` is a `coefficient` or a `Vector`.
template <class Kernel, class... Arguments>
auto boundary_term(BoundaryGroups groups, const Kernel& kernel, Arguments&&... arguments) {
  return detail::KernelForm<detail::EntityKind::boundary_face, Kernel,
                            detail::CapturedInForm<Arguments>...>{
      {}, kernel, {detail::capture(arguments)...}, std::move(groups)};
}

/// Like `cell_term`, over the faces between cells, for a space with a discontinuous field. A
/// `PointData` among `arguments` must come from `InteriorFaces`.
template <class Kernel, class... Arguments>
auto interior_face_term(const Kernel& kernel, Arguments&&... arguments) {
  return detail::KernelForm<detail::EntityKind::interior_face, Kernel,
                            detail::CapturedInForm<Arguments>...>{
      {}, kernel, {detail::capture(arguments)...}, {}};
}

}  // namespace sumac
