#include "block_factors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace sumac::detail {
namespace {

/// The most entries that the rows of a block's factor may have on average.
constexpr std::size_t widest_profile = 160;

/// Both triangles of a matrix. A row may name a column several times.
HostRows<double> mirror(const std::vector<MatrixEntry>& triangle, std::size_t n_rows) {
  HostRows<double> rows;
  // A row's cursor lies one place behind its start, so it ends up as the start of the next row.
  rows.starts.assign(n_rows + 2, 0);
  for (const MatrixEntry& entry : triangle) {
    ++rows.starts[entry.row + 2];
    if (entry.row != entry.column) ++rows.starts[entry.column + 2];
  }
  std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
  rows.columns.resize(rows.starts.back());
  rows.values.resize(rows.starts.back());
  const auto add = [&](GlobalIndex row, GlobalIndex column, double value) {
    const std::size_t place = rows.starts[row + 1]++;
    rows.columns[place] = column;
    rows.values[place] = value;
  };
  for (const auto& [row, column, value] : triangle) {
    add(row, column, value);
    if (row != column) add(column, row, value);
  }
  rows.starts.pop_back();
  return rows;
}

/// Factorizes one block at a time in skyline storage, and keeps its work arrays for the next.
class SkylineFactorizer {
 public:
  explicit SkylineFactorizer(HostRows<double> matrix)
      : matrix_(std::move(matrix)), position_(matrix_.starts.size() - 1, unseen) {}

  bool starts_block(LocalIndex dof) const {
    return position_[dof] == unseen && matrix_.starts[dof + 1] > matrix_.starts[dof];
  }

  /// Appends the block of a DoF to `factors`.
  void factorize(LocalIndex dof, BlockFactors& factors) {
    order_block(dof);
    find_profile();
    if (starts_.back() > widest_profile * order_.size()) return;
    values_.assign(starts_.back(), 0);
    pivots_.resize(order_.size());
    for (LocalIndex i = 0; i < order_.size(); ++i) eliminate(i);

    factors.dofs.insert(factors.dofs.end(), order_.begin(), order_.end());
    factors.block_starts.push_back(factors.dofs.size());
    for (std::size_t i = 1; i < starts_.size(); ++i)
      factors.row_starts.push_back(factors.values.size() + starts_[i]);
    factors.values.insert(factors.values.end(), values_.begin(), values_.end());
  }

 private:
  static constexpr LocalIndex unseen = ~LocalIndex{0};

  void search_breadth_first(LocalIndex root) {
    order_.assign(1, root);
    position_[root] = 0;
    for (std::size_t i = 0; i < order_.size(); ++i)
      for (std::size_t k = matrix_.starts[order_[i]]; k < matrix_.starts[order_[i] + 1]; ++k)
        if (const LocalIndex dof = matrix_.columns[k]; position_[dof] == unseen) {
          position_[dof] = order_.size();
          order_.push_back(dof);
        }
  }

  /// Orders a block by a reversed breadth-first search from one end, which keeps the profile narrow
  /// (reverse Cuthill-McKee).
  void order_block(LocalIndex dof) {
    search_breadth_first(dof);
    for (const LocalIndex seen : order_) position_[seen] = unseen;
    search_breadth_first(order_.back());
    std::reverse(order_.begin(), order_.end());
    for (std::size_t i = 0; i < order_.size(); ++i) position_[order_[i]] = i;
  }

  void find_profile() {
    starts_.assign(1, 0);
    for (LocalIndex i = 0; i < order_.size(); ++i) {
      LocalIndex first = i;
      for (std::size_t k = matrix_.starts[order_[i]]; k < matrix_.starts[order_[i] + 1]; ++k)
        first = std::min(first, position_[matrix_.columns[k]]);
      starts_.push_back(starts_.back() + (i - first + 1));
    }
  }

  LocalIndex first_column(LocalIndex i) const { return i + 1 - (starts_[i + 1] - starts_[i]); }
  /// Row i of the factor, indexed by column. No row before row i is empty, so this points into
  /// `values_`.
  double* row(LocalIndex i) { return values_.data() + (starts_[i + 1] - 1 - i); }

  void eliminate(LocalIndex i) {
    double* own = row(i);
    for (std::size_t k = matrix_.starts[order_[i]]; k < matrix_.starts[order_[i] + 1]; ++k)
      if (const LocalIndex j = position_[matrix_.columns[k]]; j <= i) own[j] += matrix_.values[k];
    // The row first becomes that of L D, and then that of L.
    const LocalIndex first = first_column(i);
    for (LocalIndex j = first; j < i; ++j) {
      const LocalIndex begin = std::max(first, first_column(j));
      own[j] -= std::transform_reduce(own + begin, own + j, row(j) + begin, 0.0);
    }
    double pivot = own[i];
    for (LocalIndex j = first; j < i; ++j) {
      const double multiplier = own[j] / pivots_[j];
      pivot -= multiplier * own[j];
      own[j] = multiplier;
    }
    pivots_[i] = pivot > 1e-14 * std::abs(own[i]) ? pivot : std::abs(own[i]);
    own[i] = 1 / pivots_[i];
  }

  HostRows<double> matrix_;
  /// The position of each DoF in the order of its block.
  std::vector<LocalIndex> position_;
  std::vector<LocalIndex> order_;
  std::vector<std::size_t> starts_;
  std::vector<double> values_;
  std::vector<double> pivots_;
};

}  // namespace

BlockFactors::BlockFactors(std::vector<MatrixEntry> triangle, std::size_t n_dofs) {
  SkylineFactorizer factorizer(mirror(triangle, n_dofs));
  triangle = std::vector<MatrixEntry>();
  for (LocalIndex dof = 0; dof < n_dofs; ++dof)
    if (factorizer.starts_block(dof)) factorizer.factorize(dof, *this);
}

}  // namespace sumac::detail
