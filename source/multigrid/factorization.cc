#include "factorization.h"

#include <dmumps_c.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <new>
#include <numeric>
#include <optional>

#include "../base/exchange.h"
#include "../base/private_communicator.h"
#include "../base/rendezvous.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// A matrix as MUMPS takes it. Indices count from one, and entries at the same place add up.
struct Triplets {
  std::vector<MUMPS_INT> rows;
  std::vector<MUMPS_INT> columns;
  std::vector<double> values;

  void add(GlobalIndex row, GlobalIndex column, double value) {
    rows.push_back(row + 1);
    columns.push_back(column + 1);
    values.push_back(value);
  }
};

/// The entry of a share whose columns ascend, or zero if it has none there.
double entry_of(const MatrixShare& share, LocalIndex row, LocalIndex column) {
  const LocalIndex* end = share.columns + share.starts[row + 1];
  const LocalIndex* found = std::lower_bound(share.columns + share.starts[row], end, column);
  return found != end && *found == column ? share.values[found - share.columns] : 0;
}

/// One triangle of a share's symmetric part, unless the share is further from symmetric than the
/// options allow.
std::optional<Triplets> symmetric_part(const MatrixShare& share,
                                       const FactorizationOptions& options) {
  if (share.n_rows < share.map->n_local()) return {};
  std::vector<double> roots(share.n_rows);
  for (LocalIndex row = 0; row < share.n_rows; ++row) {
    double size = std::abs(entry_of(share, row, row));
    // Our share of a ghost's row may lack its diagonal entry, as within a discontinuous cell.
    if (row >= share.map->n_owned())
      for (std::size_t k = share.starts[row]; k < share.starts[row + 1]; ++k)
        size = std::max(size, std::abs(share.values[k]));
    roots[row] = options.is_equilibrated ? 1 : std::sqrt(size);
  }
  Triplets triangle;
  for (LocalIndex row = 0; row < share.n_rows; ++row)
    for (std::size_t k = share.starts[row]; k < share.starts[row + 1]; ++k) {
      const LocalIndex column = share.columns[k];
      const double mirrored = entry_of(share, column, row);
      if (std::abs(share.values[k] - mirrored) > options.asymmetry * roots[row] * roots[column])
        return {};
      if (column <= row)
        triangle.add(share.map->to_global(row), share.map->to_global(column),
                     (share.values[k] + mirrored) / 2);
    }
  return triangle;
}

Triplets all_entries(const MatrixShare& share) {
  Triplets triplets;
  for (LocalIndex row = 0; row < share.n_rows; ++row)
    for (std::size_t k = share.starts[row]; k < share.starts[row + 1]; ++k)
      triplets.add(share.map->to_global(row), share.map->to_global(share.columns[k]),
                   share.values[k]);
  return triplets;
}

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

/// An instance of MUMPS, whose matrix is the sum of those that its ranks give. Its parameters have
/// the numbers of its manual.
class Factorization::Mumps {
 public:
  Mumps(MPI_Comm comm, bool is_symmetric)
      : comm_(mpi::size(comm) > 1 ? duplicate_of(comm) : MPI_COMM_SELF) {
    id_.par = 1;
    id_.sym = is_symmetric ? 2 : 0;
    id_.comm_fortran = MPI_Comm_c2f(comm_);
    run(initialize);
    icntl(1) = icntl(2) = icntl(3) = icntl(4) = 0;  // Print nothing.
    icntl(8) = 7;   // Scale rows and columns, so that a pivot's size does not depend on units.
    icntl(13) = 1;  // Keep the last front from ScaLAPACK, which would not look for null pivots.
    icntl(18) = 3;  // Each rank gives entries.
    icntl(24) = 1;  // Count the null pivots.
  }
  ~Mumps() {
    // A program may keep a Multigrid beyond the end of MPI, which MUMPS would call here.
    if (has_mpi_ended()) return;
    // Ending MUMPS is collective, and a rank that fails alone must get past it to say why.
    const bool may_be_alone = has_failed_alone || std::uncaught_exceptions() > exceptions_at_start_;
    if (!barrier_with_timeout(comm_, may_be_alone ? timeout_of_failing_rank : no_timeout)) return;
    run(terminate);
    if (comm_ != MPI_COMM_SELF) MPI_Comm_free(&comm_);
  }
  Mumps(const Mumps&) = delete;
  Mumps& operator=(const Mumps&) = delete;

  void factorize(int n, Triplets matrix, const FactorizationOptions& options) {
    // Neither approximate minimum fill (2) nor PORD's dissection (4) involves a random choice.
    icntl(7) = n < 10000 ? 2 : 4;
    cntl(3) = options.null_pivot;
    id_.n = n;
    id_.nnz_loc = matrix.values.size();
    id_.irn_loc = matrix.rows.data();
    id_.jcn_loc = matrix.columns.data();
    id_.a_loc = matrix.values.data();
    run(analyze);
    require_success();
    if (options.review) options.review(id_.rinfog[0], 1e6 * infog(16));
    run(eliminate);
    // Pivoting may need more room than the analysis foresaw. Parameter 14 is a margin in percent.
    const auto lacks_room = [&] {
      return infog(1) == -8 || infog(1) == -9 || infog(1) == -17 || infog(1) == -20;
    };
    for (int attempt = 0; attempt < 8 && lacks_room(); ++attempt) {
      icntl(14) = 2 * icntl(14) + 50;
      run(eliminate);
    }
    id_.irn_loc = id_.jcn_loc = nullptr;
    id_.a_loc = nullptr;
    require_success();
  }

  int nullity() const { return infog(28); }

  /// Only the first rank reads and writes `values`.
  void solve(double* values) {
    id_.rhs = values;
    run(substitute);
    require_success();
  }

 private:
  enum Job : int { terminate = -2, initialize = -1, analyze = 1, eliminate = 2, substitute = 3 };

  MUMPS_INT& icntl(int number) { return id_.icntl[number - 1]; }
  double& cntl(int number) { return id_.cntl[number - 1]; }
  int infog(int number) const { return id_.infog[number - 1]; }

  void run(Job job) {
    id_.job = job;
    dmumps_c(&id_);
  }

  void require_success() const {
    if (infog(1) == -5 || infog(1) == -7 || infog(1) == -13) throw std::bad_alloc();
    if (infog(1) < 0)
      throw SolverError(
          fmt::format("MUMPS failed to factorize a matrix of {} DoFs, with INFOG(1) = {} and "
                      "INFOG(2) = {}. Check the operator's coefficients.",
                      id_.n, infog(1), infog(2)));
  }

  /// A duplicate communicator, since MUMPS needs one to the end, when the user may have freed the
  /// original.
  MPI_Comm comm_;
  int exceptions_at_start_ = std::uncaught_exceptions();
  DMUMPS_STRUC_C id_{};
};

Factorization::Factorization(const MatrixShare& matrix, const FactorizationOptions& options)
    : comm_(matrix.map->communicator()),
      is_shared_(mpi::sum(comm_, static_cast<std::int64_t>(matrix.starts[matrix.n_rows])) >
                 options.most_gathered_entries) {
  const LogEvent event("factorization");
  const GlobalIndex n = matrix.map->n_global();
  if (n > std::numeric_limits<MUMPS_INT>::max())
    throw InputError(fmt::format("MUMPS cannot number {} DoFs. Use an iterative solver.", n));
  counts_ = gather_all(comm_, std::vector<int>{static_cast<int>(matrix.map->n_owned())});
  starts_.resize(counts_.size());
  std::exclusive_scan(counts_.begin(), counts_.end(), starts_.begin(), 0);
  values_.resize(!is_shared_ || mpi::rank(comm_) == 0 ? n : 0);

  if (is_shared_) {
    std::optional<Triplets> triplets;
    mpi::fail_together(comm_, [&] { triplets = symmetric_part(matrix, options); });
    const bool is_symmetric = mpi::min(comm_, triplets ? 1 : 0) > 0;
    mpi::fail_together(comm_, [&] {
      if (!is_symmetric) triplets = all_entries(matrix);
    });
    mumps_ = std::make_unique<Mumps>(comm_, is_symmetric);
    // MUMPS fails on all ranks alike. This turns a lack of memory into an Error.
    mpi::fail_together(
        comm_, [&] { mumps_->factorize(n, std::move(triplets).value_or(Triplets()), options); });
    return;
  }

  auto entries = gather_all(comm_, global_entries(matrix, 0, matrix.n_rows));
  mpi::fail_together(comm_, [&] {
    coupled_ = remove_identity_rows(entries, n);
    coupled_values_.resize(coupled_.size());
    if (coupled_.empty()) return;
    Triplets triplets;
    for (const auto& [row, column, value] : entries) triplets.add(row, column, value);
    mumps_ = std::make_unique<Mumps>(MPI_COMM_SELF, /*is_symmetric=*/false);
    mumps_->factorize(coupled_.size(), std::move(triplets), options);
  });
}

Factorization::~Factorization() = default;

int Factorization::nullity() const { return mumps_ ? mumps_->nullity() : 0; }

template <class Number>
void Factorization::solve(Number* owned) {
  const LogEvent event("direct solve");
  const int rank = mpi::rank(comm_);
  if (is_shared_) {
    std::vector<double> ours(owned, owned + counts_[rank]);
    MPI_Gatherv(ours.data(), counts_[rank], MPI_DOUBLE, values_.data(), counts_.data(),
                starts_.data(), MPI_DOUBLE, 0, comm_);
    mumps_->solve(values_.data());
    MPI_Scatterv(values_.data(), counts_.data(), starts_.data(), MPI_DOUBLE, ours.data(),
                 counts_[rank], MPI_DOUBLE, 0, comm_);
    std::copy(ours.begin(), ours.end(), owned);
    return;
  }
  double* ours = values_.data() + starts_[rank];
  std::copy_n(owned, counts_[rank], ours);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, values_.data(), counts_.data(), starts_.data(),
                 MPI_DOUBLE, comm_);
  for (std::size_t i = 0; i < coupled_.size(); ++i) coupled_values_[i] = values_[coupled_[i]];
  if (mumps_) mumps_->solve(coupled_values_.data());
  for (std::size_t i = 0; i < coupled_.size(); ++i) values_[coupled_[i]] = coupled_values_[i];
  std::copy_n(ours, counts_[rank], owned);
}

template void Factorization::solve(float*);
template void Factorization::solve(double*);

}  // namespace sumac::detail
