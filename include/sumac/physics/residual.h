#pragma once

#include "sumac/operators/operator.h"
#include "sumac/physics/detail/residual_term.h"
#include "sumac/physics/physics.h"

namespace sumac {

/// The function F(t, u) that some terms add up to. All calls are collective.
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
    sum_.vmult_plain(r, u);
  }

  /// Only stock forms need this after a change of their coefficients; see `Operator::update`.
  void update() { sum_.update(); }

  const std::shared_ptr<const IndexMap>& index_map() const { return sum_.index_map(); }

 private:
  /// On the heap, so that the terms still find it after a move.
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
