#pragma once

#include "sumac/matrix_free/detail/all_fields.h"

namespace sumac::detail {

template <class Face, int side>
using SideEvaluation =
    FEFaceEvaluation<typename Face::Element, FaceSide<typename Face::Element, side>>;

/// The values of a field on both sides of an interior face, which are tested with the jump of the
/// test functions. This is the case of a discontinuous field.
template <class Face, bool = has_discontinuous_field<typename Face::Element>>
class FieldOnBothSides {
  using Inner = SideEvaluation<Face, 0>;
  using Outer = SideEvaluation<Face, 1>;

 public:
  using value_type = typename Inner::value_type;

  SUMAC_FUNCTION explicit FieldOnBothSides(const Face& face)
      : inner_(face.inner()), outer_(face.outer()) {}

  template <class Handles>
  SUMAC_FUNCTION void read_and_evaluate(const Handles& src) {
    inner_.read_dof_values(src);
    outer_.read_dof_values(src);
    inner_.evaluate(values);
    outer_.evaluate(values);
  }

  template <class QPoint>
  SUMAC_FUNCTION value_type inner(const QPoint& q) const {
    return inner_.get_value(q);
  }

  template <class QPoint>
  SUMAC_FUNCTION value_type outer(const QPoint& q) const {
    return outer_.get_value(q);
  }

  /// Sets what is tested with v_inner - v_outer.
  template <class QPoint>
  SUMAC_FUNCTION void submit_jump(const value_type& value, const QPoint& q) {
    inner_.submit_value(value, q);
    outer_.submit_value(-value, q);
  }

  template <class Handles>
  SUMAC_FUNCTION void integrate_and_distribute(const Handles& dst) {
    inner_.integrate(values);
    outer_.integrate(values);
    inner_.distribute_local_to_global(dst);
    outer_.distribute_local_to_global(dst);
  }

 private:
  Inner inner_;
  Outer outer_;
};

/// A continuous field has one value, and its test functions have no jump.
template <class Face>
class FieldOnBothSides<Face, false> {
  using Inner = SideEvaluation<Face, 0>;

 public:
  using value_type = typename Inner::value_type;

  SUMAC_FUNCTION explicit FieldOnBothSides(const Face& face) : inner_(face.inner()) {}

  template <class Handles>
  SUMAC_FUNCTION void read_and_evaluate(const Handles& src) {
    inner_.read_dof_values(src);
    inner_.evaluate(values);
  }

  template <class QPoint>
  SUMAC_FUNCTION value_type inner(const QPoint& q) const {
    return inner_.get_value(q);
  }

  template <class QPoint>
  SUMAC_FUNCTION value_type outer(const QPoint& q) const {
    return inner_.get_value(q);
  }

  template <class QPoint>
  SUMAC_FUNCTION void submit_jump(const value_type& /*value*/, const QPoint& /*q*/) {}

  template <class Handles>
  SUMAC_FUNCTION void integrate_and_distribute(const Handles& /*dst*/) {}

 private:
  Inner inner_;
};

/// A `FieldOnBothSides` for each field of a mixed face, shown as one field with all components.
template <class Face, class Indices>
class AllFieldsOnBothSides;

template <class Face, int... i>
class AllFieldsOnBothSides<Face, std::integer_sequence<int, i...>>
    : private Member<i,
                     FieldOnBothSides<InteriorFace<FieldElement<typename Face::Element, i>>>>... {
  using Mixed = typename Face::Element;
  template <int field>
  using Sides = FieldOnBothSides<InteriorFace<FieldElement<Mixed, field>>>;
  template <int field>
  using Of = Member<field, Sides<field>>;

 public:
  using value_type = Tensor<typename Face::Value, Mixed::n_components>;

  SUMAC_FUNCTION explicit AllFieldsOnBothSides(const Face& face)
      : Member<i, Sides<i>>{Sides<i>(field_of<i>(face))}... {}

  template <class Handles>
  SUMAC_FUNCTION void read_and_evaluate(const Handles& src) {
    (Of<i>::value.read_and_evaluate(src), ...);
  }

  template <class QPoint>
  SUMAC_FUNCTION value_type inner(const QPoint& q) const {
    value_type all;
    (set_field_part<Mixed, i>(all, Of<i>::value.inner(q)), ...);
    return all;
  }

  template <class QPoint>
  SUMAC_FUNCTION value_type outer(const QPoint& q) const {
    value_type all;
    (set_field_part<Mixed, i>(all, Of<i>::value.outer(q)), ...);
    return all;
  }

  template <class QPoint>
  SUMAC_FUNCTION void submit_jump(const value_type& all, const QPoint& q) {
    (Of<i>::value.submit_jump(field_part<Mixed, i>(all), q), ...);
  }

  template <class Handles>
  SUMAC_FUNCTION void integrate_and_distribute(const Handles& dst) {
    (Of<i>::value.integrate_and_distribute(dst), ...);
  }
};

template <class Face, class Element = typename Face::Element>
using BothSides = std::conditional_t<
    is_mixed<Element>,
    AllFieldsOnBothSides<Face, std::make_integer_sequence<int, n_fields_of<Element>>>,
    FieldOnBothSides<Face>>;

}  // namespace sumac::detail
