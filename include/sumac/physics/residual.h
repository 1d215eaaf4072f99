#pragma once

#include "sumac/fields/detail/reactions.h"
#include "sumac/operators/operator.h"
#include "sumac/physics/detail/residual_term.h"
#include "sumac/physics/physics.h"

namespace sumac {

/// The residual F(t, u), which is the sum of some terms. All calls are collective.
template <class Number>
class Residual {
 public:
  /// Each of `terms` is pointwise physics, or a form or kernel as `Operator` takes it.
  template <class Element, class... Terms>
  explicit Residual(const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : sum_(matrix_free, detail::residual_form(terms, std::cref(*time_))...) {}

  /// r = F(time, u). It reads the Dirichlet values that `u` holds, and zeroes constrained rows.
  void evaluate(Vector<Number>& r, const Vector<Number>& u, double time = 0) const {
    *time_ = time;
    sum_.follow_variables();
    sum_.vmult_plain(r, u);
  }

  /// Like `evaluate`, but it keeps the Dirichlet rows. At a solution, each holds what the condition
  /// supplies at its node: the force on the body, or the flux into it. It needs double precision.
  void evaluate_all_rows(Vector<Number>& r, const Vector<Number>& u, double time = 0) const {
    *time_ = time;
    sum_.follow_variables();
    detail::apply_to_all_rows(sum_.terms(), r, u);
  }

  /// Call this after changing the `PointData` of a stock form. Other terms do not need it; see
  /// `Operator::update`.
  void update() { sum_.update(); }

  const std::shared_ptr<const IndexMap>& index_map() const { return sum_.index_map(); }

  /// \cond INTERNAL
  /// r += F(time, u)
  void add_to(Vector<Number>& r, const Vector<Number>& u, double time) const {
    *time_ = time;
    sum_.follow_variables();
    detail::run_terms(sum_.terms().data(), sum_.terms().size(), r, u,
                      {/*adds=*/true, /*reads_plain=*/true});
  }

  const detail::SpaceArrays& space_arrays() const { return *sum_.terms().front()->system().space; }
  /// \endcond

 private:
  /// The time lives on the heap, so that the terms still find it after a move.
  std::unique_ptr<double> time_ = std::make_unique<double>();
  Operator<Number> sum_;
};

template <class Element, class... Terms>
Residual(const MatrixFree<Element>&, const Terms&...) -> Residual<typename Element::Number>;

/// The right-hand side that terms such as `load`, `neumann` and `traction` make: -F(0, 0).
template <class Element, class... Terms>
auto load_vector(const MatrixFree<Element>& matrix_free, const Terms&... terms) {
  auto b = matrix_free.create_vector();
  Residual(matrix_free, terms...).evaluate(b, matrix_free.create_vector());
  b.scale(-1);
  return b;
}

}  // namespace sumac
