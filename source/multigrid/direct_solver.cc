// Every rank gathers the whole matrix and factorizes it, so a solve takes one message. The factors
// stay within the envelope of the matrix, which a reverse Cuthill-McKee order keeps narrow. There
// is no pivoting: a matrix that Chebyshev can smooth needs none.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>
#include <utility>

#include "host_solver.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Joins the ranks' arrays of given lengths, on every rank.
class AllGather {
 public:
  AllGather(MPI_Comm comm, int own_count) : comm_(comm), counts_(mpi::size(comm)) {
    MPI_Allgather(&own_count, 1, MPI_INT, counts_.data(), 1, MPI_INT, comm);
    for (const int count : counts_) starts_.push_back(starts_.back() + count);
  }

  template <class T>
  void operator()(const std::vector<T>& own, std::vector<T>& all) const {
    MPI_Datatype type = std::is_same_v<T, double> ? MPI_DOUBLE : MPI_INT;
    all.resize(starts_.back());
    MPI_Allgatherv(own.data(), own.size(), type, all.data(), counts_.data(), starts_.data(), type,
                   comm_);
  }

 private:
  MPI_Comm comm_;
  std::vector<int> counts_;
  std::vector<int> starts_{0};
};

/// Entries at the same place add up.
struct Triplets {
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<double> values;
};

Triplets gather_matrix(const SparseMatrix& matrix) {
  const IndexMap& map = *matrix.space->index_map;
  Triplets own;
  for (std::size_t row = 0; row < matrix.rows.size(); ++row)
    for (const auto& [column, value] : matrix.rows[row]) {
      own.rows.push_back(map.to_global(row));
      own.columns.push_back(map.to_global(column));
      own.values.push_back(value);
    }
  const AllGather gather(map.communicator(), own.values.size());
  Triplets all;
  gather(own.rows, all.rows);
  gather(own.columns, all.columns);
  gather(own.values, all.values);
  return all;
}

/// The new position of each row.
std::vector<int> reverse_cuthill_mckee(int n, const Triplets& matrix) {
  std::vector<std::vector<int>> neighbors(n);
  for (std::size_t k = 0; k < matrix.rows.size(); ++k)
    neighbors[matrix.rows[k]].push_back(matrix.columns[k]);

  std::vector<int> last_search(n, 0);
  int n_searches = 0;
  const auto breadth_first = [&](int root) {
    std::vector<int> reached{root};
    last_search[root] = ++n_searches;
    for (std::size_t i = 0; i < reached.size(); ++i)
      for (const int next : neighbors[reached[i]])
        if (std::exchange(last_search[next], n_searches) != n_searches) reached.push_back(next);
    return reached;
  };

  std::vector<int> positions(n);
  int n_left = n;
  for (int row = 0; row < n; ++row)
    if (last_search[row] == 0)
      // A first search finds a far end of the connected part, from where the fronts are short.
      for (const int member : breadth_first(breadth_first(row).back()))
        positions[member] = --n_left;
  return positions;
}

class DirectSolver final : public HostSolver {
 public:
  explicit DirectSolver(const SparseMatrix& matrix)
      : map_(matrix.space->index_map),
        n_(map_->n_global()),
        gather_(map_->communicator(), map_->n_owned()),
        first_(n_),
        inverse_pivots_(n_),
        gathered_(n_),
        x_(n_) {
    const Triplets triplets = gather_matrix(matrix);
    positions_ = reverse_cuthill_mckee(n_, triplets);
    factorize(fill_envelope(triplets));
  }

  void solve(std::vector<double>& owned) override {
    gather_(owned, gathered_);
    for (int i = 0; i < n_; ++i) x_[positions_[i]] = gathered_[i];
    for (int i = 0; i < n_; ++i) x_[i] -= dot(&lower(i, first_[i]), &x_[first_[i]], i - first_[i]);
    for (int i = n_ - 1; i >= 0; --i) {
      const double solved = x_[i] *= inverse_pivots_[i];
      const double* column = &upper(first_[i], i);
      double* above = &x_[first_[i]];
      for (int k = 0; k < i - first_[i]; ++k) above[k] -= column[k] * solved;
    }
    for (std::size_t i = 0; i < owned.size(); ++i)
      owned[i] = x_[positions_[map_->first_owned() + i]];
  }

 private:
  static double dot(const double* a, const double* b, int count) {
    return std::transform_reduce(a, a + count, b, 0.0);
  }

  double& lower(int i, int j) { return lower_[starts_[i] + (j - first_[i])]; }
  double& upper(int i, int j) { return upper_[starts_[j] + (i - first_[j])]; }

  /// Returns the diagonal.
  std::vector<double> fill_envelope(const Triplets& matrix) {
    std::iota(first_.begin(), first_.end(), 0);
    for (std::size_t k = 0; k < matrix.values.size(); ++k) {
      int& first = first_[positions_[matrix.rows[k]]];
      first = std::min(first, positions_[matrix.columns[k]]);
    }
    for (int i = 0; i < n_; ++i) starts_.push_back(starts_.back() + (i - first_[i]));
    lower_.resize(starts_.back() + 1);
    upper_.resize(lower_.size());

    std::vector<double> diagonal(n_);
    for (std::size_t k = 0; k < matrix.values.size(); ++k) {
      const int i = positions_[matrix.rows[k]];
      const int j = positions_[matrix.columns[k]];
      (i == j ? diagonal[i] : i > j ? lower(i, j) : upper(i, j)) += matrix.values[k];
    }
    return diagonal;
  }

  /// Finds row i of L, whose diagonal is one, and column i of U from those before them.
  void factorize(const std::vector<double>& diagonal) {
    // A pivot this far below its diagonal entry is rounding noise in a singular matrix. Its unknown
    // is set to zero.
    constexpr double negligible = 1e-11;
    for (int i = 0; i < n_; ++i) {
      for (int j = first_[i]; j < i; ++j) {
        const int k = std::max(first_[i], first_[j]);
        upper(j, i) -= dot(&lower(j, k), &upper(k, i), j - k);
        lower(i, j) = (lower(i, j) - dot(&lower(i, k), &upper(k, j), j - k)) * inverse_pivots_[j];
      }
      const double pivot =
          diagonal[i] - dot(&lower(i, first_[i]), &upper(first_[i], i), i - first_[i]);
      inverse_pivots_[i] = std::abs(pivot) > negligible * std::abs(diagonal[i]) ? 1 / pivot : 0;
    }
  }

  std::shared_ptr<const IndexMap> map_;
  int n_;
  AllGather gather_;
  std::vector<int> positions_;
  /// Row i of L and column i of U run from `first_[i]` up to i, and are stored from `starts_[i]`.
  std::vector<int> first_;
  std::vector<std::size_t> starts_{0};
  std::vector<double> lower_;
  std::vector<double> upper_;
  std::vector<double> inverse_pivots_;
  std::vector<double> gathered_;
  std::vector<double> x_;
};

}  // namespace

std::unique_ptr<HostSolver> make_direct_solver(const SparseMatrix& matrix) {
  return std::make_unique<DirectSolver>(matrix);
}

}  // namespace sumac::detail
