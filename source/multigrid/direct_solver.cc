#include "sumac/multigrid/direct_solver.h"

#include <cmath>
#include <limits>

#include "../solvers/row_sizes.h"
#include "host_solver.h"
#include "matrix_on_host.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/solvers/gmres.h"

namespace sumac {
namespace {

/// Rounding can turn a zero pivot into a small one. Two steps of inverse iteration then find a null
/// vector. Its product with A is rounding error in every row, or the factors cannot undo it.
bool has_null_vector(const Operator<double>& A, const DirectSolver& factors) {
  Vector<double> sizes(A.index_map());
  Vector<double> mode(A.index_map());
  Vector<double> load(A.index_map());
  Vector<double> error(A.index_map());
  detail::measure_rows<double>(sizes, A, mode, load);
  detail::randomize(mode, /*seed=*/0);
  A.constraints().fill_constrained(mode, 0);
  for (int step = 0; step < 2; ++step) {
    if (mode.max_norm() == 0) return false;
    load.scale_and_add(0, 1 / mode.max_norm(), mode);
    factors.vmult(mode, load);
  }
  const double size = mode.max_norm();
  A.vmult(load, mode);
  detail::scale_rows(error, load, sizes);
  if (error.max_norm() < 64 * std::numeric_limits<double>::epsilon() * size) return true;
  factors.vmult(error, load);
  error.add(-1, mode);
  return !(error.max_norm() <= size / 2);
}

FactorizationCost cost_of_assembly(const Operator<double>& A) {
  // The cell matrices, the matrix, and the copy that MUMPS reads.
  constexpr double bytes_per_entry = 24;
  const detail::SpaceArrays& space = *A.terms().front()->domain().space;
  MPI_Comm comm = A.index_map()->communicator();
  const double n_cells = mpi::sum(comm, static_cast<double>(space.mesh->n_cells));
  const double n_entries = n_cells * std::pow(space.element().dofs_per_cell(), 2);
  return {n_entries, 0, bytes_per_entry * n_entries / mpi::size(comm)};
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
  const detail::MatrixOnHost matrix(*A.index_map(), detail::checked_matrix(A));
  // Rounding errors pile up in a null pivot, so a declared one gets more room. Without any, a pivot
  // as small as that of a slender beam must still count.
  const double null_pivot = null_space.empty() ? 1e-14 : 1e-11;
  factors_ = std::make_shared<detail::HostSolver<double>>(
      matrix.share(),
      detail::FactorizationOptions{null_pivot, /*asymmetry=*/1e-12, review_factors});
  if (factors_->nullity() > static_cast<int>(null_space.basis().size()) ||
      has_null_vector(A, *this))
    throw SolverError(
        "The matrix is singular, or so ill-conditioned that rounding makes it so. Hold each part "
        "of the domain by a boundary condition, lower the contrast of the coefficients, or declare "
        "the null space.");
}

void DirectSolver::vmult(Vector<double>& dst, const Vector<double>& src) const {
  const LogEvent event("DirectSolver");
  src.require_layout(*operator_->index_map(), "The input of DirectSolver::vmult");
  dst.require_layout(*operator_->index_map(), "The output of DirectSolver::vmult");
  dst.copy_from(src);
  null_space_.project_out(dst);
  factors_->solve(dst, dst);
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
