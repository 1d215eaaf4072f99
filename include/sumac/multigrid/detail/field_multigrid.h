#pragma once

#include <functional>
#include <optional>

#include "sumac/multigrid/multigrid.h"
#include "sumac/physics/diagonal_block.h"
#include "sumac/physics/jacobian.h"

namespace sumac::detail {

/// The mass matrix with the magnitude of coefficient 0 as its weight. As a law, it shares the
/// kernels of the Jacobians beside it.
struct WeightedMass {
  /// Zero if all components share one weight, and one otherwise.
  int weight_stride;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    U result;
    for (int c = 0; c < n_numbers<U>; ++c)
      flat(c, result) = -abs(at.coefficient(0, c * weight_stride)) * flat(c, u);
    return result;
  }
};

template <class Form>
bool has_terms([[maybe_unused]] const Form& form) {
  if constexpr (is_list<Form>)
    return std::any_of(form.begin(), form.end(), [](const auto& one) { return has_terms(one); });
  else
    return true;
}

/// Multigrid for one field of a coupled Jacobian: on its diagonal block, plus a weighted mass
/// matrix for what the elimination of other fields adds to that. The sum may have either sign. All
/// calls are collective, and all diagonals are zero on constrained rows.
class FieldMultigrid {
 public:
  template <int i, class Mixed, class... Forms>
  FieldMultigrid(std::integral_constant<int, i> /*field*/, const MultigridOptions& options,
                 const MatrixFree<Mixed>& mixed, const Forms&... forms)
      : FieldMultigrid(i, options, mixed.domain()->fields[i]) {
    const auto field = mixed.template field<i>();
    mass_diagonal_ = Operator(field, jacobian(physics(WeightedMass{0}, 1.0))).diagonal();
    of_laws_ = operator_of(field, block_part<i, BlockPart::of_laws>(mixed, forms)...);
    of_own_terms_ = operator_of(field, block_part<i, BlockPart::of_own_terms>(mixed, forms)...);
    make_multigrid_ = [this, mixed, field, forms...] {
      return Multigrid(
          options_, field, block_part<i, BlockPart::of_laws>(mixed, forms, sign_)...,
          list_if(sign_ > 0, block_part<i, BlockPart::of_own_terms>(mixed, forms))...,
          list_if(has_weights_,
                  jacobian(physics(WeightedMass{1}, coefficient(field.space(), weights_)))));
    };
    read_diagonal();
  }

  /// The multigrid's forms refer to members, so this object never moves.
  FieldMultigrid(FieldMultigrid&&) = delete;

  /// Linearizes the block again. `set_up` must follow.
  void update_block();

  /// `addition` is the diagonal of what other fields add to the block, and has one sign.
  void set_up(const Vector<double>& addition);

  void vmult(Vector<double>& dst, const Vector<double>& src) const;

  /// The diagonal of the block and, after `set_up`, of the sum.
  const Vector<double>& diagonal() const { return diagonal_; }
  bool has_zero_on_diagonal() const;

  int index() const { return index_; }
  const Domain<double>& domain() const { return *domain_; }

 private:
  FieldMultigrid(int index, MultigridOptions options, DomainPointer<double> domain);

  template <class Element, class... Forms>
  static std::optional<Operator<double>> operator_of(const MatrixFree<Element>& field,
                                                     const Forms&... forms) {
    if (!(has_terms(forms) || ...)) return {};
    // The forms are only a part of the block, so they need not couple discontinuous cells.
    return Operator<double>(BoundWith(), SameInputs(), field, forms...);
  }

  template <class Form>
  static std::vector<Form> list_if(bool condition, const Form& form) {
    return std::vector<Form>(condition ? 1 : 0, form);
  }

  void read_diagonal();
  void renew_multigrid(double sign, bool has_weights);

  int index_;
  MultigridOptions options_;
  DomainPointer<double> domain_;
  std::optional<Operator<double>> of_laws_;
  std::optional<Operator<double>> of_own_terms_;
  Vector<double> diagonal_;
  Vector<double> own_diagonal_;
  Vector<double> mass_diagonal_;
  /// The weight of the mass matrix, as nodal values in the field's space.
  Vector<double> weights_;
  /// Multigrid gets the sum times this sign, since it needs a positive definite operator.
  double sign_ = 1;
  bool has_weights_ = false;
  std::function<Multigrid()> make_multigrid_;
  std::optional<Multigrid> multigrid_;
};

}  // namespace sumac::detail
