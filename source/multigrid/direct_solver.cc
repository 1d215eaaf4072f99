#include "direct_solver.h"

#include <dmumps_c.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "../base/exchange.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// Drops the unknowns whose row and column are those of the identity, as constrained ones are:
/// MUMPS would spend half of a small solve on them. Renumbers the others, and returns their old
/// numbers.
std::vector<int> remove_identity_rows(std::vector<MatrixEntry>& entries, int n) {
  std::vector<double> diagonal(n);
  std::vector<bool> is_coupled(n);
  for (const auto& [row, column, value] : entries) {
    if (row == column)
      diagonal[row] += value;
    else if (value != 0)
      is_coupled[row] = is_coupled[column] = true;
  }
  std::vector<int> kept;
  std::vector<int> new_numbers(n, -1);
  for (int row = 0; row < n; ++row)
    if (is_coupled[row] || diagonal[row] != 1) {
      new_numbers[row] = kept.size();
      kept.push_back(row);
    }
  for (MatrixEntry& entry : entries)
    entry = {new_numbers[entry.row], new_numbers[entry.column], entry.value};
  const auto is_dropped = [](const MatrixEntry& entry) {
    return entry.row < 0 || entry.column < 0;
  };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_dropped), entries.end());
  return kept;
}

}  // namespace

/// An instance of MUMPS on this rank alone. Its parameters have the numbers of its manual.
class DirectSolver::Mumps {
 public:
  Mumps() {
    id_.par = 1;
    id_.comm_fortran = MPI_Comm_c2f(MPI_COMM_SELF);
    run(initialize);
    icntl(1) = icntl(2) = icntl(3) = icntl(4) = 0;  // Print nothing.
    icntl(7) = 2;   // Order by approximate minimum fill, which involves no random choice.
    icntl(8) = 7;   // Scale rows and columns, so that a pivot's size does not depend on units.
    icntl(24) = 1;  // Count the pivots that are below the next parameter, relative to the matrix.
    cntl(3) = 1e-12;
  }
  ~Mumps() {
    // A program may keep a Multigrid beyond the end of MPI, which MUMPS would call here.
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended == 0) run(terminate);
  }
  Mumps(const Mumps&) = delete;
  Mumps& operator=(const Mumps&) = delete;

  /// Entries at the same place add up.
  void factorize(int n, const std::vector<MatrixEntry>& entries) {
    std::vector<MUMPS_INT> rows(entries.size());
    std::vector<MUMPS_INT> columns(entries.size());
    std::vector<double> values(entries.size());
    for (std::size_t k = 0; k < entries.size(); ++k) {
      rows[k] = entries[k].row + 1;
      columns[k] = entries[k].column + 1;
      values[k] = entries[k].value;
    }
    id_.n = n;
    id_.nnz = entries.size();
    id_.irn = rows.data();
    id_.jcn = columns.data();
    id_.a = values.data();
    run(analyze_and_factorize);
    // Pivoting may need more room than the analysis foresaw. Parameter 14 is a margin in percent.
    for (int attempt = 0; attempt < 8 && (infog(1) == -8 || infog(1) == -9); ++attempt) {
      icntl(14) = 2 * icntl(14) + 50;
      run(analyze_and_factorize);
    }
    id_.irn = id_.jcn = nullptr;
    id_.a = nullptr;
    require_success();
  }

  int nullity() const { return infog(28); }

  void solve(double* values) {
    id_.rhs = values;
    run(substitute);
    require_success();
  }

 private:
  enum Job : int { terminate = -2, initialize = -1, substitute = 3, analyze_and_factorize = 4 };

  MUMPS_INT& icntl(int number) { return id_.icntl[number - 1]; }
  double& cntl(int number) { return id_.cntl[number - 1]; }
  int infog(int number) const { return id_.infog[number - 1]; }

  void run(Job job) {
    id_.job = job;
    dmumps_c(&id_);
  }

  void require_success() const {
    if (infog(1) < 0)
      throw SolverError(fmt::format(
          "MUMPS failed on the last multigrid level, of {} DoFs, with INFOG(1) = {} and INFOG(2) = "
          "{}. Check the operator's coefficients, or lower max_direct_dofs to save memory.",
          id_.n, infog(1), infog(2)));
  }

  DMUMPS_STRUC_C id_{};
};

DirectSolver::DirectSolver(const MatrixShare& matrix) : comm_(matrix.map->communicator()) {
  const LogEvent event("factorization");
  const auto n_entries = mpi::sum(comm_, static_cast<std::int64_t>(matrix.starts[matrix.n_rows]));
  if (n_entries * sizeof(MatrixEntry) > std::numeric_limits<int>::max())
    throw InputError(
        fmt::format("The last multigrid level, of {} DoFs, is too large to be factorized on every "
                    "rank. Lower max_direct_dofs.",
                    matrix.map->n_global()));
  counts_ = gather_all(comm_, std::vector<int>{static_cast<int>(matrix.map->n_owned())});
  starts_.resize(counts_.size());
  std::exclusive_scan(counts_.begin(), counts_.end(), starts_.begin(), 0);
  values_.resize(matrix.map->n_global());

  auto entries = gather_all(comm_, global_entries(matrix, 0, matrix.n_rows));
  mpi::fail_together(comm_, [&] {
    coupled_ = remove_identity_rows(entries, values_.size());
    coupled_values_.resize(coupled_.size());
    if (coupled_.empty()) return;
    mumps_ = std::make_unique<Mumps>();
    mumps_->factorize(coupled_.size(), entries);
  });
}

DirectSolver::~DirectSolver() = default;

int DirectSolver::nullity() const { return mumps_ ? mumps_->nullity() : 0; }

void DirectSolver::solve(float* owned) {
  const LogEvent event("direct solve");
  const int rank = mpi::rank(comm_);
  double* ours = values_.data() + starts_[rank];
  std::copy_n(owned, counts_[rank], ours);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, values_.data(), counts_.data(), starts_.data(),
                 MPI_DOUBLE, comm_);
  for (std::size_t i = 0; i < coupled_.size(); ++i) coupled_values_[i] = values_[coupled_[i]];
  if (mumps_) mumps_->solve(coupled_values_.data());
  for (std::size_t i = 0; i < coupled_.size(); ++i) values_[coupled_[i]] = coupled_values_[i];
  std::copy_n(ours, counts_[rank], owned);
}

}  // namespace sumac::detail
