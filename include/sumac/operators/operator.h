#pragma once

#include "sumac/operators/detail/face_coupling.h"
#include "sumac/operators/on_field.h"

namespace sumac {
namespace detail {
template <class Number>
class FreeConstants;
template <class Number>
class ConstantSearch;
}  // namespace detail

/// The sum of some linear forms on a `MatrixFree`, as solvers take it. All calls are collective.
template <class Number>
class Operator {
 public:
  /// Each of `forms` is a cell kernel, a `cell_term`, a `boundary_term`, an `interior_face_term`, a
  /// stock form, or a std::vector of one of these. On a discontinuous field, `laplace`,
  /// `elasticity` and their like are refused unless an `interior_face_term` joins the cells.
  template <class Element, class... Forms>
  explicit Operator(const MatrixFree<Element>& matrix_free, const Forms&... forms)
      : Operator(detail::BoundWith(), detail::SameInputs(), matrix_free, forms...) {
    detail::FaceCoupling coupling;
    (coupling.add(forms), ...);
    coupling.check(*cells_->space);
  }

  /// dst = A src. Constrained rows and columns are those of the identity.
  void vmult(Vector<Number>& dst, const Vector<Number>& src) const;

  /// Like `vmult`, but the Dirichlet values in `src` act on the free rows, and constrained rows are
  /// zero. So `b - A u` is the right-hand side for a correction of `u`.
  void vmult_plain(Vector<Number>& dst, const Vector<Number>& src) const;

  /// The exact diagonal. It takes a few `vmult`s for stock forms and Jacobians, and one for each
  /// DoF of a cell for your own kernels and on cells with hanging or periodic nodes.
  Vector<Number> diagonal() const;

  /// Call this after changing a coefficient of a stock form, or the state of a `jacobian`. On a
  /// `MixedSpace`, also call it after any change that may fix or free the constant of a pressure.
  void update();

  const std::shared_ptr<const IndexMap>& index_map() const { return cells_->space->index_map; }
  /// The device memory that this rank keeps, with that of the `MatrixFree`.
  std::size_t bytes() const;

  /// \cond INTERNAL
  template <class Inputs, class Element, class... Forms>
  Operator(detail::BoundWith /*tag*/, Inputs&& inputs, const MatrixFree<Element>& matrix_free,
           const Forms&... forms)
      : cells_(matrix_free.domain()) {
    static_assert(sizeof...(Forms) > 0, "sumac: an operator needs a kernel or a form");
    (add(forms, matrix_free, inputs), ...);
    if (owned_terms_.empty()) throw UsageError("All lists of terms are empty. Give at least one.");
    for (const auto& term : owned_terms_) terms_.push_back(term.get());
  }

  /// Takes terms that are chosen at run time. There must be at least one.
  Operator(detail::DomainPointer<Number> cells,
           std::vector<std::unique_ptr<detail::Term<Number>>> terms)
      : cells_(std::move(cells)), owned_terms_(std::move(terms)) {
    for (const auto& term : owned_terms_) terms_.push_back(term.get());
  }

  void follow_variables() const {
    for (const auto& term : owned_terms_) term->follow_variables();
  }
  const std::vector<const detail::Term<Number>*>& terms() const { return terms_; }
  const detail::DeviceConstraints<Number>& constraints() const { return *cells_->constraints; }

  /// The constants that a coupled operator leaves undetermined, or null. The first call after each
  /// `update()` looks for them, and gives the old pointer if they are the same.
  std::shared_ptr<const detail::FreeConstants<Number>> free_constants() const;
  /// \endcond

 private:
  template <class Form, class Element, class Inputs>
  void add(const Form& form, const MatrixFree<Element>& matrix_free, Inputs& inputs) {
    if constexpr (detail::is_list<Form>)
      for (const auto& one : form) add(one, matrix_free, inputs);
    else
      for (auto term = detail::bind_form(form, matrix_free, inputs); term;)
        term = owned_terms_.emplace_back(std::move(term))->take_next();
  }

  detail::DomainPointer<Number> cells_;
  std::vector<std::unique_ptr<detail::Term<Number>>> owned_terms_;
  std::vector<const detail::Term<Number>*> terms_;
  mutable std::shared_ptr<detail::ConstantSearch<Number>> constant_search_;
};

template <class Element, class... Forms>
Operator(const MatrixFree<Element>&, const Forms&...) -> Operator<typename Element::Number>;

/// Numbers the parts of the mesh on which a coupled operator leaves a constant undetermined, as
/// that of the pressure in a closed domain. The result is 1 on that field's free DoFs in the first
/// such part, 2 in the second, and so on. All other entries are zero. Collective.
Vector<double> label_closed_parts(const Operator<double>& A);

}  // namespace sumac
