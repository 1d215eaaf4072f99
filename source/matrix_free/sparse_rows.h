#pragma once

#include <algorithm>

#include "sumac/matrix_free/detail/device_constraints.h"

namespace sumac::detail {

/// Collects a `DeviceRows` on the host, row by row.
template <class Number>
class RowBuilder {
 public:
  void add(LocalIndex column, double weight) {
    columns_.push_back(column);
    weights_.push_back(weight);
  }
  void end_row() { starts_.push_back(columns_.size()); }

  DeviceRows<Number> to_device(const std::string& label) const {
    return {upload(label, starts_), upload(label, columns_), upload(label, weights_)};
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<LocalIndex> columns_;
  std::vector<Number> weights_;
};

struct SparseEntry {
  LocalIndex row;
  LocalIndex column;
  double weight;
};

/// Appends a row to `rows` for each distinct row in `entries`, and its number to `row_numbers`.
template <class Number>
void append_by_rows(std::vector<SparseEntry>& entries, RowBuilder<Number>& rows,
                    std::vector<LocalIndex>& row_numbers) {
  std::stable_sort(entries.begin(), entries.end(),
                   [](const SparseEntry& a, const SparseEntry& b) { return a.row < b.row; });
  for (std::size_t i = 0; i < entries.size(); ++i) {
    rows.add(entries[i].column, entries[i].weight);
    if (i + 1 < entries.size() && entries[i + 1].row == entries[i].row) continue;
    rows.end_row();
    row_numbers.push_back(entries[i].row);
  }
}

template <class Number>
SUMAC_FUNCTION Number row_times(const DeviceRows<Number>& rows, std::size_t row, const Number* x) {
  Number sum = 0;
  for (std::size_t k = rows.starts(row); k < rows.starts(row + 1); ++k)
    sum += rows.weights(k) * x[rows.columns(k)];
  return sum;
}

}  // namespace sumac::detail
