// A rank's share of the matrix also has rows for its ghosts. Those go to their owners, which add
// them to their own rows.

#include "sumac/multigrid/assemble.h"

#include <algorithm>

#include "ghost_rows.h"
#include "matrix_on_host.h"
#include "sumac/base/log.h"

namespace sumac {
namespace {

/// Collective. What other ranks add to our rows, ordered by row and then by the sender.
std::vector<detail::MatrixEntry> entries_from_others(const detail::MatrixShare& share) {
  std::vector<detail::MatrixEntry> entries;
  for (const auto& [rank, received] : detail::exchange_ghost_rows(share))
    entries.insert(entries.end(), received.begin(), received.end());
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& a, const auto& b) { return a.row < b.row; });
  return entries;
}

/// Sums the entries of one column in the order that they have in `row`.
void append_merged_row(std::vector<detail::MatrixEntry>& row, CsrMatrix& matrix) {
  const auto by_column = [](const auto& a, const auto& b) { return a.column < b.column; };
  // Only rows at the border of a rank's cells are out of order.
  if (!std::is_sorted(row.begin(), row.end(), by_column))
    std::stable_sort(row.begin(), row.end(), by_column);
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (k > 0 && row[k].column == row[k - 1].column) {
      matrix.values.back() += row[k].value;
    } else {
      matrix.columns.push_back(row[k].column);
      matrix.values.push_back(row[k].value);
    }
  }
  matrix.row_starts.push_back(matrix.columns.size());
}

}  // namespace

CsrMatrix assemble(const Operator<double>& A) {
  const LogEvent event("assemble");
  const detail::MatrixOnHost on_host(A);
  const IndexMap& map = *on_host.map;
  const detail::MatrixShare share = on_host.share();
  const std::vector<detail::MatrixEntry> received = entries_from_others(share);

  CsrMatrix matrix{{0}, {}, {}};
  matrix.row_starts.reserve(map.n_owned() + 1);
  matrix.columns.reserve(share.starts[map.n_owned()] + received.size());
  matrix.values.reserve(matrix.columns.capacity());
  std::vector<detail::MatrixEntry> row;
  auto next = received.begin();
  for (LocalIndex i = 0; i < map.n_owned(); ++i) {
    const GlobalIndex global_row = map.to_global(i);
    row.clear();
    for (std::size_t k = share.starts[i]; k < share.starts[i + 1]; ++k)
      row.push_back({global_row, map.to_global(share.columns[k]), share.values[k]});
    for (; next != received.end() && next->row == global_row; ++next) row.push_back(*next);
    append_merged_row(row, matrix);
  }
  return matrix;
}

}  // namespace sumac
