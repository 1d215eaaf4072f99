#include "sumac/multigrid/direct_solver.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "../linalg/free_constants.h"
#include "../solvers/row_sizes.h"
#include "field_scaling.h"
#include "host_solver.h"
#include "matrix_on_host.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/solvers/gmres.h"

namespace sumac {
namespace {

/// dst = left * (target times (right * src)), where * multiplies entry by entry.
class ScaledProduct {
 public:
  /// An empty list stands for factors of one. With `divides`, all factors are inverted.
  ScaledProduct(OperatorRef<double> target, const std::shared_ptr<const IndexMap>& map,
                const std::vector<double>& left, const std::vector<double>& right, bool divides)
      : target_(target), left_(map), right_(map), input_(map) {
    const auto set_divisors = [&](Vector<double>& divisors, std::vector<double> factors) {
      factors.resize(map->n_owned(), 1);
      if (!divides)
        for (double& factor : factors) factor = 1 / factor;
      divisors.copy_from_host(factors);
    };
    set_divisors(left_, left);
    set_divisors(right_, right);
  }

  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    detail::scale_rows(input_, src, right_);
    target_.vmult(dst, input_);
    detail::scale_rows(dst, dst, left_);
  }

 private:
  OperatorRef<double> target_;
  Vector<double> left_;
  Vector<double> right_;
  mutable Vector<double> input_;
};

/// Rounding can turn a zero pivot into a small one. Two steps of inverse iteration then find a null
/// vector. Its product with A is rounding error in every row, or the factors cannot undo it. Only
/// after the `scaling` can the entries of different fields be compared.
bool has_null_vector(const Operator<double>& A, const DirectSolver& factors,
                     const detail::MatrixScaling& scaling) {
  const ScaledProduct matrix(A, A.index_map(), scaling.rows, scaling.columns, false);
  const ScaledProduct inverse(factors, A.index_map(), scaling.columns, scaling.rows, true);
  Vector<double> sizes(A.index_map());
  Vector<double> mode(A.index_map());
  Vector<double> load(A.index_map());
  Vector<double> error(A.index_map());
  detail::measure_rows<double>(sizes, matrix, mode, load);
  detail::randomize(mode, /*seed=*/0);
  A.constraints().fill_constrained(mode, 0);
  for (int step = 0; step < 2; ++step) {
    if (mode.max_norm() == 0) return false;
    load.scale_and_add(0, 1 / mode.max_norm(), mode);
    inverse.vmult(mode, load);
  }
  const double size = mode.max_norm();
  matrix.vmult(load, mode);
  detail::scale_rows(error, load, sizes);
  if (error.max_norm() < 64 * std::numeric_limits<double>::epsilon() * size) return true;
  inverse.vmult(error, load);
  error.add(-1, mode);
  return !(error.max_norm() <= size / 2);
}

/// Collective. Makes a scaled matrix regular, by a spring on one DoF: that of the largest weight in
/// the part of the mesh on which `constant` is free. No force acts on that spring if the right-hand
/// side is balanced. Looking for a null pivot would not do, since quadrature errors leave one of
/// any size.
void hold_constant(detail::MatrixOnHost& matrix, const IndexMap& mixed,
                   const detail::FreeConstant<double>& constant) {
  const std::vector<double> labels = constant.parts->labels.copy_to_host();
  std::vector<double> weights = constant.parts->weights.copy_to_host();
  for (std::size_t i = 0; i < labels.size(); ++i)
    if (labels[i] != constant.part) weights[i] = 0;
  const auto heaviest = std::max_element(weights.begin(), weights.end());
  const double ours = weights.empty() ? 0 : *heaviest;
  MPI_Comm comm = mixed.communicator();
  const int rank = mpi::rank(comm);
  if (mpi::min(comm, ours == mpi::max(comm, ours) ? rank : HUGE_VAL) != rank) return;
  const std::size_t row = mixed.block_start(constant.parts->field) + (heaviest - weights.begin());
  for (std::size_t k = matrix.starts(row); k < matrix.starts(row + 1); ++k)
    if (matrix.columns(k) == row) matrix.values(k) -= 1;
}

FactorizationCost cost_of_assembly(const Operator<double>& A) {
  // The cell matrices, the matrix, and the copy that MUMPS reads.
  constexpr double bytes_per_entry = 24;
  const detail::SpaceArrays& space = *A.terms().front()->system().space;
  MPI_Comm comm = A.index_map()->communicator();
  const double n_cells = mpi::sum(comm, static_cast<double>(space.mesh->n_cells));
  int dofs_per_cell = 0;
  for (int i = 0; i < space.n_fields(); ++i)
    dofs_per_cell += space.field(i).element().dofs_per_cell();
  double n_entries = n_cells * std::pow(dofs_per_cell, 2);
  // Each interior face has the DoFs of two cells.
  const auto is_interior = [](const auto* term) {
    return term->domain().kind == detail::EntityKind::interior_face;
  };
  if (std::any_of(A.terms().begin(), A.terms().end(), is_interior))
    n_entries += mpi::sum(comm, static_cast<double>(space.faces->pairs.size())) *
                 std::pow(2 * dofs_per_cell, 2);
  return {n_entries, 0, bytes_per_entry * n_entries / mpi::size(comm)};
}

std::string singularity_message(bool is_coupled) {
  std::string message =
      "The matrix is singular, or so ill-conditioned that rounding makes it so. Hold each part of "
      "the domain by a boundary condition, lower the contrast of the coefficients, or declare the "
      "null space.";
  if (is_coupled)
    message +=
        " A pressure needs a lower degree than the velocity, and a mesh of more than a few cells.";
  return message;
}

}  // namespace

DirectSolver::DirectSolver(const Operator<double>& A, const NullSpace<double>& null_space,
                           const std::function<void(const FactorizationCost&)>& review)
    : operator_(&A), null_space_(null_space) {
  const LogEvent event("DirectSolver set-up");
  std::function<void(double, double)> review_factors;
  if (review) {
    const FactorizationCost assembly = cost_of_assembly(A);
    review(assembly);
    review_factors = [review, assembly](double flops, double bytes) {
      review({assembly.n_cell_entries, flops, assembly.bytes + bytes});
    };
  }
  detail::MatrixOnHost matrix(A);
  const IndexMap& map = *A.index_map();
  const bool is_coupled = !map.blocks().empty();
  const auto scaling = is_coupled ? detail::scale_fields(matrix, map) : detail::MatrixScaling();
  if (null_space.empty()) constants_ = A.free_constants();
  if (constants_)
    for (const auto& constant : constants_->list()) hold_constant(matrix, map, constant);
  // Rounding errors pile up in a null pivot, so a declared one gets more room. Without any, a pivot
  // as small as that of a slender beam must still count.
  const double null_pivot = null_space.empty() ? 1e-14 : 1e-11;
  factors_ = std::make_shared<detail::HostSolver<double>>(
      matrix.share(),
      detail::FactorizationOptions{null_pivot, /*asymmetry=*/1e-12, review_factors, is_coupled},
      scaling);
  if (factors_->nullity() > static_cast<int>(null_space.basis().size()) ||
      has_null_vector(A, *this, scaling))
    throw SolverError(singularity_message(is_coupled));
}

void DirectSolver::vmult(Vector<double>& dst, const Vector<double>& src) const {
  const LogEvent event("DirectSolver");
  src.require_layout(*operator_->index_map(), "The input of DirectSolver::vmult");
  dst.require_layout(*operator_->index_map(), "The output of DirectSolver::vmult");
  dst.copy_from(src);
  null_space_.project_out(dst);
  if (constants_) constants_->balance(dst);
  factors_->solve(dst, dst);
  if (constants_) constants_->remove_means(dst);
  null_space_.project_out(dst);
}

SolverResult DirectSolver::solve(Vector<double>& x, const Vector<double>& b) const {
  GMRES<double> refinement;
  refinement.rule.max_iterations = 100;
  refinement.flexible = true;
  refinement.null_space = null_space_;
  SolverResult result = refinement.solve(*operator_, x, b, *this);
  result.solver = "DirectSolver";
  return result;
}

}  // namespace sumac
