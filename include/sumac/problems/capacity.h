#pragma once

#include "sumac/operators/on_field.h"
#include "sumac/physics/detail/law_inputs.h"

namespace sumac {
namespace detail {

/// A template of its own, so that all multigrid levels together give one error.
template <class Captured>
void refuse_misplaced_capacity() {
  static_assert(!sizeof(Captured),
                "sumac: capacity(c) multiplies the time derivative, so only a TransientProblem "
                "takes it, and not in a std::vector. For a term c u, write mass(c).");
}

/// `Captured` is a double, a `Coefficient` or a `PointData`.
template <class Captured>
struct Capacity : Form {
  Captured value;

  template <class Element, class Inputs>
  std::unique_ptr<Term<typename Element::Number>> bind(const MatrixFree<Element>& /*matrix_free*/,
                                                       Inputs& /*inputs*/) const {
    refuse_misplaced_capacity<Captured>();
    return nullptr;
  }
};

template <class Term>
inline constexpr bool is_capacity = false;
template <class Captured>
inline constexpr bool is_capacity<Capacity<Captured>> = true;

template <int i, class Captured>
inline constexpr bool is_capacity<OnField<i, Capacity<Captured>>> = true;

}  // namespace detail

/// Among the terms of a `TransientProblem`, the factor c of du/dt or of u''. M is then the integral
/// of c u v. c is a number, a `Tensor` with one for each component, a `coefficient(function)` of
/// either, or a `PointData`. It may be zero, but not negative. In `on_field`, it is a scalar.
template <class C>
auto capacity(const C& c) {
  if constexpr (std::is_arithmetic_v<C>) {
    return detail::Capacity<double>{{}, static_cast<double>(c)};
  } else {
    static_assert(!std::is_convertible_v<C, Parameter>,
                  "sumac: a capacity cannot refer to a variable. To change it, give a PointData, "
                  "and call update() on the problem.");
    static_assert(!std::is_same_v<C, detail::FieldCoefficient>,
                  "sumac: a capacity cannot follow a field. Write the field into a PointData with "
                  "evaluate(), give that, and call update() on the problem after each change.");
    return detail::Capacity<detail::CapturedForLaw<C>>{{}, detail::capture_for_law(c)};
  }
}

}  // namespace sumac
