// The fields are scaled in turn. The size of a pivot is that of its row in its own field, plus what
// eliminating the earlier fields would add, which is all that a pressure has.

#include "field_scaling.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "../base/exchange.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

double nearest_power_of_two(double value) { return std::exp2(std::round(std::log2(value))); }

class FieldScaler {
 public:
  FieldScaler(const MatrixOnHost& matrix, const IndexMap& mixed)
      : matrix_(matrix),
        map_(*matrix.map),
        fields_(map_.n_owned()),
        own_sizes_(map_.n_local()),
        scaling_{std::vector<double>(map_.n_local()), std::vector<double>(map_.n_local())} {
    for (std::size_t i = 0; i < mixed.blocks().size(); ++i)
      std::fill_n(fields_.begin() + mixed.block_start(i), mixed.blocks()[i]->n_owned(), i);
    import_ghosts(map_, fields_);
    for_each_entry([&](LocalIndex row, LocalIndex column, double value) {
      if (fields_[row] == fields_[column])
        own_sizes_[row] = std::max(own_sizes_[row], std::abs(value));
    });
    add_copies(own_sizes_);
  }

  bool lacks_pivots(int field) const {
    bool lacks = false;
    for (std::size_t i = 0; i < map_.n_owned(); ++i)
      lacks = lacks || (fields_[i] == field && own_sizes_[i] == 0);
    return mpi::max(map_.communicator(), lacks) > 0;
  }

  /// Sets the factors of a field. The factors of later fields are still zero, and so drop out.
  void scale_next(int field) {
    std::vector<double> in_row(map_.n_local());
    std::vector<double> in_column(map_.n_local());
    for_each_entry([&](LocalIndex row, LocalIndex column, double value) {
      if (fields_[row] == field) in_row[row] += std::pow(value * scaling_.columns[column], 2);
      if (fields_[column] == field) in_column[column] += std::pow(scaling_.rows[row] * value, 2);
    });
    add_copies(in_row);
    add_copies(in_column);

    enum { of_rows, of_columns, count };
    double sums[3] = {};
    for (std::size_t i = 0; i < map_.n_local(); ++i) {
      if (fields_[i] != field) continue;
      double size = own_sizes_[i] + std::sqrt(in_row[i]) * std::sqrt(in_column[i]);
      if (!std::isnormal(size)) size = 1;
      scaling_.rows[i] = scaling_.columns[i] = nearest_power_of_two(1 / std::sqrt(size));
      if (i >= map_.n_owned() || in_row[i] + in_column[i] == 0) continue;
      sums[of_rows] += in_row[i] / size;
      sums[of_columns] += in_column[i] / size;
      ++sums[count];
    }
    mpi::sum(map_.communicator(), sums, 3);

    // An equation in other units than its unknown couples too strongly in one direction.
    const double excess = std::sqrt(std::max(sums[of_rows], sums[of_columns]) / sums[count]);
    if (!std::isfinite(excess) || excess <= 1) return;
    const double shift =
        nearest_power_of_two(sums[of_rows] > sums[of_columns] ? 1 / excess : excess);
    for (std::size_t i = 0; i < map_.n_local(); ++i)
      if (fields_[i] == field) {
        scaling_.rows[i] *= shift;
        scaling_.columns[i] /= shift;
      }
  }

  MatrixScaling apply() && {
    for_each_entry([&](LocalIndex row, LocalIndex column, double& value) {
      value *= scaling_.rows[row] * scaling_.columns[column];
    });
    scaling_.rows.resize(map_.n_owned());
    scaling_.columns.resize(map_.n_owned());
    return std::move(scaling_);
  }

 private:
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (LocalIndex row = 0; row < map_.n_local(); ++row)
      for (std::size_t k = matrix_.starts(row); k < matrix_.starts(row + 1); ++k)
        visit(row, matrix_.columns(k), matrix_.values(k));
  }

  void add_copies(std::vector<double>& values) const {
    merge_copies(map_, values, [](double& owned, double ghost) { owned += ghost; });
  }

  const MatrixOnHost& matrix_;
  const IndexMap& map_;
  /// These have an entry for each owned and ghost row.
  std::vector<std::uint8_t> fields_;
  std::vector<double> own_sizes_;
  MatrixScaling scaling_;
};

}  // namespace

MatrixScaling scale_fields(MatrixOnHost& matrix, const IndexMap& mixed) {
  const LogEvent event("field scaling");
  FieldScaler scaler(matrix, mixed);
  // A constraint has fewer DoFs than the field that it acts on, and often no pivots of its own.
  std::vector<std::tuple<bool, GlobalIndex, int>> order;
  order.reserve(mixed.blocks().size());
  for (int field = 0; field < static_cast<int>(mixed.blocks().size()); ++field)
    order.emplace_back(scaler.lacks_pivots(field), -mixed.blocks()[field]->n_global(), field);
  std::sort(order.begin(), order.end());
  for (const auto& [lacks_pivots, size, field] : order) scaler.scale_next(field);
  return std::move(scaler).apply();
}

}  // namespace sumac::detail
