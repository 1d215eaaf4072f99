#include "coarse_solver.h"

#include <algorithm>

#include "assembly.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// Makes a singular matrix regular. The shift is far below the other eigenvalues, yet large enough
/// that the trace of the null space which a projection in float leaves cannot swamp the solution.
void shift_diagonal(SparseMatrix& matrix) {
  constexpr double shift = 1e-9;
  for (std::size_t row = 0; row < matrix.rows.size(); ++row)
    for (auto& entry : matrix.rows[row])
      if (entry.column == row) entry.value *= 1 + shift;
}

}  // namespace

void CoarseSolver::set_up(const Operator<float>& A) {
  const LogEvent event("coarse set-up");
  SparseMatrix matrix = assemble(A);
  if (!null_space_.empty()) shift_diagonal(matrix);
  solver_ = is_direct_ ? make_direct_solver(matrix) : make_boomer_amg(matrix);
  values_.resize(A.index_map()->n_owned());
  if (staged_.size() != values_.size())
    staged_ = decltype(staged_)("coarse_values", values_.size());
}

void CoarseSolver::solve(Vector<float>& x, Vector<float>& b) {
  const LogEvent event("coarse solve");
  const ExecutionSpace device;
  null_space_.project_out(b);
  Kokkos::deep_copy(device, staged_, b.view());
  device.fence();
  std::copy_n(staged_.data(), values_.size(), values_.begin());
  solver_->solve(values_);
  std::copy(values_.begin(), values_.end(), staged_.data());
  Kokkos::deep_copy(device, x.view(), staged_);
  null_space_.project_out(x);
}

}  // namespace sumac::detail
