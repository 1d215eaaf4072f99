#pragma once

#include <deque>

#include "sumac/multigrid/detail/field_multigrid.h"
#include "sumac/multigrid/direct_solver.h"
#include "sumac/solvers/block_preconditioner.h"

namespace sumac::detail {

/// The default preconditioner for the Jacobian of a coupled law. A small Jacobian is factorized. A
/// larger one gets a block triangular preconditioner, with multigrid on an approximate Schur
/// complement for each field. All calls are collective.
class CoupledPreconditioner {
 public:
  /// `jacobian` is the `Operator` of `forms`, and must outlive this object.
  template <class Element, class... Forms>
  CoupledPreconditioner(const MultigridOptions& options, const Operator<double>& jacobian,
                        const MatrixFree<Element>& matrix_free, const Forms&... forms)
      : jacobian_(&jacobian), null_space_(options.null_space) {
    constexpr bool has_blocks = (has_diagonal_blocks<Forms> && ...);
    static_assert(
        has_blocks,
        "sumac: multigrid needs the terms of each field, which a coupled kernel or a list "
        "of flow terms does not tell. Give the problem WithDirectSolver() as its first "
        "argument, or WithoutPreconditioner() and compose a BlockPreconditioner.");
    if constexpr (has_blocks)
      if (!is_small(options)) add_fields(FieldIndices<Element>(), options, matrix_free, forms...);
    set_up();
  }

  /// The Jacobian must have been updated first.
  void update();

  void vmult(Vector<double>& dst, const Vector<double>& src) const;

 private:
  template <int... i, class... Arguments>
  void add_fields(std::integer_sequence<int, i...> /*fields*/, const Arguments&... arguments) {
    (fields_.emplace_back(std::integral_constant<int, i>(), arguments...), ...);
    triangular_ = BlockPreconditioner<double>(*jacobian_, {fields_[i]...});
  }

  bool is_small(const MultigridOptions& options) const;
  void set_up();

  const Operator<double>* jacobian_;
  NullSpace<double> null_space_;
  std::optional<DirectSolver> factors_;
  std::deque<FieldMultigrid> fields_;
  std::optional<BlockPreconditioner<double>> triangular_;
};

}  // namespace sumac::detail
