#pragma once

#include "sumac/matrix_free/detail/call_order.h"
#include "sumac/matrix_free/detail/face_evaluator.h"
#include "sumac/matrix_free/mixed_cell.h"

namespace sumac {

// What to evaluate or integrate: `values`, `gradients` or `values | gradients`. Each has a type of
// its own, so that the choice is made at compile time.
enum Values { values };
enum Gradients { gradients };
enum ValuesAndGradients {};

constexpr SUMAC_FUNCTION ValuesAndGradients operator|(Values, Gradients) { return {}; }
constexpr SUMAC_FUNCTION ValuesAndGradients operator|(Gradients, Values) { return {}; }

namespace detail {

/// `T` for a scalar field, and a `Tensor` of them for one with several components.
template <class T, int n_components>
using PerComponent = std::conditional_t<n_components == 1, T, Tensor<T, n_components>>;

template <int n_components, class T>
SUMAC_FUNCTION auto& component([[maybe_unused]] int c, T& all) {
  if constexpr (n_components == 1)
    return all;
  else
    return all[c];
}

}  // namespace detail

/// What `FEEvaluation` and `FEFaceEvaluation` share. Only its members are for users.
template <class Batch, class Field>
class FEEvaluationBase {
  static_assert(!detail::is_mixed<typename Batch::Element>,
                "sumac: an evaluator takes one field, as in FEEvaluation u(field_of<0>(cell))");

 protected:
  using Number = typename Batch::Element::Number;
  static constexpr int n_components = Batch::n_components;

 public:
  using value_type = detail::PerComponent<Simd<Number>, n_components>;

  /// Reads the nodal values, with the constraints applied and Dirichlet values taken as zero.
  SUMAC_FUNCTION void read_dof_values(const detail::Source<Number>& src) { read(src, false); }

  /// Like `read_dof_values`, but with the Dirichlet values that the vector holds.
  SUMAC_FUNCTION void read_dof_values_plain(const detail::Source<Number>& src) { read(src, true); }

  /// Replaces the nodal values by those at the points.
  SUMAC_FUNCTION void evaluate(Values) { evaluate_with<false>(); }

  template <class Point>
  SUMAC_FUNCTION value_type get_value(const Point& q) const {
    order_.require(detail::CallOrder::point_values);
    value_type value;
    for (int c = 0; c < n_components; ++c)
      detail::component<n_components>(c, value) = field_.values[c].entries[q.own];
    return value;
  }

  /// Sets what is tested with the values of the test functions, in place of the value at `q`.
  template <class Point>
  SUMAC_FUNCTION void submit_value(const value_type& value, const Point& q) {
    order_.add(detail::CallOrder::submitted_values);
    const Simd<Number> JxW = field_.batch().JxW(q);
    for (int c = 0; c < n_components; ++c)
      field_.values[c].entries[q.own] = detail::component<n_components>(c, value) * JxW;
  }

  /// Sums what was submitted over the points, for each test function.
  SUMAC_FUNCTION void integrate(Values) { integrate_with<true, false>(); }

  /// Adds the integrals to `dst`, through the transpose of the constraints.
  SUMAC_FUNCTION void distribute_local_to_global(const detail::Target<Number>& dst) const {
    order_.require(detail::CallOrder::integrals);
    field_.scatter_add(dst);
  }

  /// \cond INTERNAL
  // In a coupled kernel, each evaluator picks its own field of a vector.
  template <int n>
  SUMAC_FUNCTION void read_dof_values(const detail::Sources<Number, n>& src) {
    read(src[Batch::Element::field], false);
  }

  template <int n>
  SUMAC_FUNCTION void read_dof_values_plain(const detail::Sources<Number, n>& src) {
    read(src[Batch::Element::field], true);
  }

  template <int n>
  SUMAC_FUNCTION void distribute_local_to_global(const detail::Targets<Number, n>& dst) const {
    distribute_local_to_global(dst[Batch::Element::field]);
  }
  /// \endcond

 protected:
  /// \cond INTERNAL
  SUMAC_FUNCTION explicit FEEvaluationBase(const Batch& batch) : field_(batch) {}

  SUMAC_FUNCTION void read(const detail::Source<Number>& src, bool plain) {
    field_.gather(src, plain);
    order_.set(detail::CallOrder::nodal_values);
  }

  template <bool with_gradients>
  SUMAC_FUNCTION void evaluate_with() {
    order_.require(detail::CallOrder::nodal_values);
    field_.template evaluate<true, with_gradients>();
    order_.set(detail::CallOrder::point_values |
               (with_gradients ? detail::CallOrder::point_gradients : 0U));
  }

  template <bool with_values, bool with_gradients>
  SUMAC_FUNCTION void integrate_with() {
    order_.require((with_values ? detail::CallOrder::submitted_values : 0U) |
                   (with_gradients ? detail::CallOrder::submitted_gradients : 0U));
    field_.template integrate<with_values, with_gradients>();
    order_.set(detail::CallOrder::integrals);
  }

  Field field_;
  detail::CallOrder order_;
  /// \endcond
};

/// A finite-element field on a cell: read it, evaluate it, get and submit at each point, integrate
/// and distribute. A kernel may have several.
template <class Element>
class FEEvaluation
    : public FEEvaluationBase<Cell<Element>, detail::Evaluator<Cell<Element>, true>> {
  using Base = FEEvaluationBase<Cell<Element>, detail::Evaluator<Cell<Element>, true>>;
  using Base::field_;
  using Base::n_components;
  using Base::order_;
  using Value = typename Cell<Element>::Value;
  static constexpr int dim = Element::dim;

 public:
  /// For a vector field, entry [c][d] is d u_c / d x_d.
  using gradient_type = detail::PerComponent<Tensor<Value, dim>, n_components>;

  SUMAC_FUNCTION explicit FEEvaluation(const Cell<Element>& cell) : Base(cell) {}

  using Base::evaluate;
  SUMAC_FUNCTION void evaluate(Gradients) { evaluate(values | gradients); }
  SUMAC_FUNCTION void evaluate(ValuesAndGradients) {
    const auto& cell = field_.batch();
    cell.template require<update_gradients>();
    if (cell.data.cell_class == CellClass::curved)
      detail::Geometry<Element, CellClass::curved>(cell.data, cell.batch)
          .prefetch_jacobians(cell.team);
    this->template evaluate_with<true>();
  }

  template <class Point>
  SUMAC_FUNCTION gradient_type get_gradient(const Point& q) const {
    order_.require(detail::CallOrder::point_gradients);
    gradient_type gradient;
    for (int c = 0; c < n_components; ++c)
      detail::component<n_components>(c, gradient) = q.mapping.to_real(field_.gradient(c, q.own));
    return gradient;
  }

  template <class Point>
  SUMAC_FUNCTION Value get_divergence(const Point& q) const {
    require_vector_field();
    return trace(get_gradient(q));
  }

  template <class Point>
  SUMAC_FUNCTION gradient_type get_symmetric_gradient(const Point& q) const {
    require_vector_field();
    return symmetrize(get_gradient(q));
  }

  /// Sets what is tested with the gradients of the test functions, in place of the gradient at `q`.
  /// `submit_divergence` and `submit_symmetric_gradient` set it too, so call one of the three,
  /// after getting what you need.
  template <class Point>
  SUMAC_FUNCTION void submit_gradient(const gradient_type& flux, const Point& q) {
    order_.add(detail::CallOrder::submitted_gradients);
    field_.batch().template require<update_gradients | update_JxW_values>();
    for (int c = 0; c < n_components; ++c)
      field_.set_gradient(c, q.own,
                          q.mapping.to_reference(detail::component<n_components>(c, flux)));
  }

  template <class Point>
  SUMAC_FUNCTION void submit_divergence(const Value& value, const Point& q) {
    require_vector_field();
    submit_gradient(diagonal_matrix<dim>(value), q);
  }

  template <class Point>
  SUMAC_FUNCTION void submit_symmetric_gradient(const gradient_type& stress, const Point& q) {
    require_vector_field();
    submit_gradient(symmetrize(stress), q);
  }

  using Base::integrate;
  SUMAC_FUNCTION void integrate(Gradients) { this->template integrate_with<false, true>(); }
  SUMAC_FUNCTION void integrate(ValuesAndGradients) { this->template integrate_with<true, true>(); }

 private:
  static constexpr SUMAC_FUNCTION void require_vector_field() {
    static_assert(n_components == dim,
                  "sumac: divergences and symmetric gradients need a field with dim components");
  }
};

/// A finite-element field on a boundary face, or on one side of an interior face.
template <class Element, class Side = Face<Element>>
class FEFaceEvaluation : public FEEvaluationBase<Side, detail::FaceEvaluator<Side>> {
  static_assert(Side::side == 0 || Element::is_discontinuous,
                "sumac: on an interior face, a continuous field has only the inner() side. Its "
                "values there are those of the outer side too.");

  using Base = FEEvaluationBase<Side, detail::FaceEvaluator<Side>>;
  using Base::field_;
  using Base::n_components;
  using Base::order_;
  using Value = typename Side::Value;
  static constexpr int dim = Element::dim;

 public:
  using typename Base::value_type;
  /// For a vector field, entry [c][d] is d u_c / d x_d.
  using gradient_type = detail::PerComponent<Tensor<Value, dim>, n_components>;

  SUMAC_FUNCTION explicit FEFaceEvaluation(const Side& side) : Base(side) {}

  /// `gradients` serves the normal derivatives too.
  using Base::evaluate;
  SUMAC_FUNCTION void evaluate(Gradients) { evaluate(values | gradients); }
  SUMAC_FUNCTION void evaluate(ValuesAndGradients) { this->template evaluate_with<true>(); }

  /// The derivative along the face's `normal`, which is the same for both sides. It reads less
  /// geometry than `get_gradient`.
  template <class Point>
  SUMAC_FUNCTION value_type get_normal_derivative(const Point& q) const {
    value_type derivative;
    for (int c = 0; c < n_components; ++c)
      detail::component<n_components>(c, derivative) = normal_derivative(c, q);
    return derivative;
  }

  template <class Point>
  SUMAC_FUNCTION gradient_type get_gradient(const Point& q) const {
    const Side& side = field_.batch();
    gradient_type gradient;
    for (int c = 0; c < n_components; ++c) {
      auto& row = detail::component<n_components>(c, gradient);
      row = normal_derivative(c, q) * side.normal(q);
      for (int t = 0; t < dim - 1; ++t)
        row += field_.gradients[c][t].entries[q.own] * side.dual_tangent(q, t);
    }
    return gradient;
  }

  /// Sets what is tested with the normal derivatives of the test functions, in place of the
  /// gradient at `q`. `submit_gradient` sets it too, so call one of the two, after getting what you
  /// need.
  template <class Point>
  SUMAC_FUNCTION void submit_normal_derivative(const value_type& value, const Point& q) {
    for (int c = 0; c < n_components; ++c)
      submit_normal_part(c, detail::component<n_components>(c, value), q);
  }

  template <class Point>
  SUMAC_FUNCTION void submit_gradient(const gradient_type& flux, const Point& q) {
    const Side& side = field_.batch();
    for (int c = 0; c < n_components; ++c) {
      const auto& row = detail::component<n_components>(c, flux);
      submit_normal_part(c, dot(row, side.normal(q)), q);
      for (int t = 0; t < dim - 1; ++t)
        field_.gradients[c][t].entries[q.own] += side.JxW(q) * dot(row, side.dual_tangent(q, t));
    }
  }

  using Base::integrate;
  SUMAC_FUNCTION void integrate(Gradients) { this->template integrate_with<false, true>(); }
  SUMAC_FUNCTION void integrate(ValuesAndGradients) { this->template integrate_with<true, true>(); }

 private:
  template <class Point>
  SUMAC_FUNCTION Value normal_derivative(int c, const Point& q) const {
    order_.require(detail::CallOrder::point_gradients);
    const auto factors = field_.batch().normal_slopes(q);
    Value sum = factors[dim - 1] * field_.slopes[c].entries[q.own];
    for (int t = 0; t < dim - 1; ++t) sum += factors[t] * field_.gradients[c][t].entries[q.own];
    return sum;
  }

  template <class Point>
  SUMAC_FUNCTION void submit_normal_part(int c, const Value& value, const Point& q) {
    order_.add(detail::CallOrder::submitted_gradients);
    const auto tested = (value * field_.batch().JxW(q)) * field_.batch().normal_slopes(q);
    field_.slopes[c].entries[q.own] = tested[dim - 1];
    for (int t = 0; t < dim - 1; ++t) field_.gradients[c][t].entries[q.own] = tested[t];
  }
};

template <class Element>
FEFaceEvaluation(const Face<Element>&) -> FEFaceEvaluation<Element>;
template <class Element, int side>
FEFaceEvaluation(const FaceSide<Element, side>&)
    -> FEFaceEvaluation<Element, FaceSide<Element, side>>;

}  // namespace sumac
