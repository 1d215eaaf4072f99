#pragma once

// The only part of multigrid that is compiled for each element and form.

#include <functional>
#include <memory>
#include <tuple>

#include "sumac/operators/operator.h"

namespace sumac {

struct MultigridOptions;

namespace detail {

/// Gives the terms of a level their copies of the vectors, fields and point data that forms name.
template <class Number>
class LevelInputs {
 public:
  /// Sets the cells of the level. It is called before the other members.
  virtual void attach(const DomainPointer<Number>& domain) = 0;
  virtual const Vector<Number>& operator()(const Vector<double>& vector) = 0;
  virtual PointData<Number> operator()(const PointData<double>& data) = 0;
  /// `domain` is that of the term: the cells of the level, or some of its faces. All levels must
  /// ask for their terms' fields in the same order.
  virtual PointData<Number> at_points(const FieldCoefficient& field,
                                      const DomainPointer<Number>& domain) = 0;

 protected:
  ~LevelInputs() = default;
};

/// Whether lower levels need another element.
template <class E>
constexpr bool halves_degree() {
  if constexpr (is_any_element<E>)
    return false;
  else
    return E::degree > 1;
}

/// A tuple that refers to the form, or an empty one if the form vanishes on continuous functions.
template <class Form>
auto continuous_part([[maybe_unused]] const Form& form) {
  if constexpr (is_on_interior_faces<Form>)
    return std::tuple<>();
  else
    return std::tie(form);
}

/// Binds the forms on `space`. Its element is `E`, or follows from `E` by making that continuous
/// and halving the degree.
template <class E, class Number, class... Forms>
Operator<Number> level_operator(const FunctionSpace<E::dim>& space,
                                const MatrixFreeOptions& options, LevelInputs<Number>& inputs,
                                const Forms&... forms) {
  if constexpr (E::is_discontinuous) {
    static_assert(!(is_on_interior_faces<Forms> && ...),
                  "sumac: Multigrid needs a term on the cells, since its continuous levels have "
                  "none on interior faces");
    using Lower = typename E::Continuous::template WithDegree<E::degree>;
    if (!space.is_discontinuous())
      return std::apply(
          [&](const auto&... kept) {
            return level_operator<Lower>(space, options, inputs, kept...);
          },
          std::tuple_cat(continuous_part(forms)...));
  } else if constexpr (halves_degree<E>()) {
    using Lower = typename E::template WithDegree<E::degree / 2>;
    if (space.degree() < E::degree) return level_operator<Lower>(space, options, inputs, forms...);
  }
  const MatrixFree<E> matrix_free(space, options);
  inputs.attach(matrix_free.domain());
  return Operator<Number>(BoundWith(), inputs, matrix_free, forms...);
}

template <class T>
constexpr unsigned cell_geometry_of([[maybe_unused]] int n_components) {
  if constexpr (is_list<T>)
    return cell_geometry_of<typename T::value_type>(n_components);
  else if constexpr (std::is_base_of_v<Form, T>)
    return T::cell_geometry(n_components);
  else
    return update_everything;
}

/// What the levels bind in place of a form. A form that depends on the finest degree has an
/// overload.
template <class Form>
Form form_for_levels(const Form& form, int /*finest_degree*/) {
  return form;
}

template <class Form>
std::vector<Form> form_for_levels(const std::vector<Form>& list, int finest_degree) {
  return map_list(list, [&](const Form& form) { return form_for_levels(form, finest_degree); });
}

/// Binds some forms on any level of a hierarchy whose finest level has the element `E`.
template <class E, class... Forms>
struct FormsOnLevels {
  MatrixFreeOptions options;
  std::tuple<Forms...> forms;

  template <class Number>
  Operator<Number> operator()(const FunctionSpace<E::dim>& space,
                              LevelInputs<Number>& inputs) const {
    // The finest level keeps the quadrature, so that it smooths with the operator that is solved.
    using Finest = typename E::template WithNumber<Number>;
    MatrixFreeOptions needed = options;
    needed.update_flags =
        UpdateFlags(options.update_flags & (0U | ... | cell_geometry_of<Forms>(E::n_components)));
    return std::apply(
        [&](const Forms&... form) {
          return level_operator<Finest>(space, needed, inputs, form...);
        },
        forms);
  }
};

/// Makes the operator of a level: in float, or in double if its numbers leave the range of float.
/// A hierarchy keeps the factory, since that may first happen in an update.
template <int dim>
struct LevelFactory {
  template <class Number>
  using Function = std::function<Operator<Number>(const FunctionSpace<dim>&, LevelInputs<Number>&)>;

  /// `make(space, inputs)` takes inputs of both precisions.
  template <class Make>
  static LevelFactory of(Make make) {
    const auto shared = std::make_shared<const Make>(std::move(make));
    const auto call = [shared](const FunctionSpace<dim>& space, auto& inputs) {
      return (*shared)(space, inputs);
    };
    return {call, call};
  }

  Function<float> in_float;
  Function<double> in_double;
};

class Hierarchy;

template <int dim>
std::shared_ptr<Hierarchy> make_hierarchy(const MultigridOptions& options,
                                          const FunctionSpace<dim>& space,
                                          const DomainPointer<double>& domain,
                                          const LevelFactory<dim>& make_operator);

template <class Element, class... Forms>
std::shared_ptr<Hierarchy> hierarchy_of([[maybe_unused]] const MultigridOptions& options,
                                        [[maybe_unused]] const MatrixFree<Element>& matrix_free,
                                        [[maybe_unused]] const Forms&... forms) {
  static_assert(!is_mixed<Element>,
                "sumac: Multigrid takes one field, as matrix_free.field<i>() gives it. Compose "
                "those of several with BlockPreconditioner.");
  if constexpr (is_mixed<Element>)
    return nullptr;
  else
    return make_hierarchy<Element::dim>(
        options, matrix_free.space(), matrix_free.domain(),
        LevelFactory<Element::dim>::of(FormsOnLevels<Element, Forms...>{
            matrix_free.options(),
            std::tuple<Forms...>(form_for_levels(forms, matrix_free.space().degree())...)}));
}

}  // namespace detail
}  // namespace sumac
