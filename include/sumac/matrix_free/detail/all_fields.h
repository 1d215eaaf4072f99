#pragma once

#include "sumac/matrix_free/fe_evaluation.h"

namespace sumac::detail {

/// The evaluator of one field on a cell or a face.
template <EntityKind kind, class Element>
using FieldEvaluation =
    std::conditional_t<kind == EntityKind::cell, FEEvaluation<Element>, FEFaceEvaluation<Element>>;

/// Field i of a tensor that has an entry for each component of all fields.
template <class Mixed, int i, class T, int n>
SUMAC_FUNCTION auto field_part(const Tensor<T, n>& all) {
  constexpr int count = Mixed::template Field<i>::n_components;
  constexpr int first = Mixed::first_component(i);
  PerComponent<T, count> part;
  for (int c = 0; c < count; ++c) component<count>(c, part) = all[first + c];
  return part;
}

template <class Mixed, int i, class T, int n, class Part>
SUMAC_FUNCTION void set_field_part(Tensor<T, n>& all, const Part& part) {
  constexpr int count = Mixed::template Field<i>::n_components;
  constexpr int first = Mixed::first_component(i);
  for (int c = 0; c < count; ++c) all[first + c] = component<count>(c, part);
}

/// Evaluates all fields of a mixed batch, and shows them as one field with all their components.
template <class Batch, class Indices = FieldIndices<typename Batch::Element>>
class AllFields;

template <class Batch, int... i>
class AllFields<Batch, std::integer_sequence<int, i...>>
    : private Member<i, FieldEvaluation<Batch::kind, FieldElement<typename Batch::Element, i>>>... {
  using Mixed = typename Batch::Element;
  template <int field>
  using Evaluation = FieldEvaluation<Batch::kind, FieldElement<Mixed, field>>;
  template <int field>
  using Of = Member<field, Evaluation<field>>;

 public:
  using value_type = Tensor<typename Batch::Value, Mixed::n_components>;
  using gradient_type = Matrix<typename Batch::Value, Mixed::n_components, Mixed::dim>;

  SUMAC_FUNCTION explicit AllFields(const Batch& batch)
      : Member<i, Evaluation<i>>{Evaluation<i>(field_of<i>(batch))}... {}

  template <class Handles>
  SUMAC_FUNCTION void read_dof_values(const Handles& src) {
    (Of<i>::value.read_dof_values(src), ...);
  }

  template <class What>
  SUMAC_FUNCTION void evaluate(What what) {
    (Of<i>::value.evaluate(what), ...);
  }

  template <class QPoint>
  SUMAC_FUNCTION value_type get_value(const QPoint& q) const {
    value_type all;
    (set_field_part<Mixed, i>(all, Of<i>::value.get_value(q)), ...);
    return all;
  }

  template <class QPoint>
  SUMAC_FUNCTION gradient_type get_gradient(const QPoint& q) const {
    gradient_type all;
    (set_field_part<Mixed, i>(all, Of<i>::value.get_gradient(q)), ...);
    return all;
  }

  template <class QPoint>
  SUMAC_FUNCTION void submit_value(const value_type& all, const QPoint& q) {
    (Of<i>::value.submit_value(field_part<Mixed, i>(all), q), ...);
  }

  template <class QPoint>
  SUMAC_FUNCTION void submit_gradient(const gradient_type& all, const QPoint& q) {
    (Of<i>::value.submit_gradient(field_part<Mixed, i>(all), q), ...);
  }

  template <class What>
  SUMAC_FUNCTION void integrate(What what) {
    (Of<i>::value.integrate(what), ...);
  }

  template <class Handles>
  SUMAC_FUNCTION void distribute_local_to_global(const Handles& dst) const {
    (Of<i>::value.distribute_local_to_global(dst), ...);
  }
};

}  // namespace sumac::detail
