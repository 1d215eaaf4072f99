// Data at quadrature points has no interpolant that respects its bounds, such as a plastic strain
// that is not negative. So a new point takes the entries of the nearest old one.

#include "../mesh/mesh_state.h"
#include "adapted_cells.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/base/log.h"
#include "sumac/fields/detail/adaptivity.h"

namespace sumac::detail {
namespace {

Point<3> child_point_in_parent(ReferenceCell cell, int child, Point<3> xi) {
  if (cell.is_simplex()) return in_parent_simplex(cell.dim, child, xi);
  for (int d = 0; d < cell.dim; ++d) xi[d] = (xi[d] + (child >> d & 1)) / 2;
  return xi;
}

/// For each of `points`, the ascending places of the nearest `candidates`. A simplex measures in
/// barycentric coordinates, which prefer no vertex.
std::vector<std::vector<std::size_t>> nearest_candidates(ReferenceCell cell,
                                                         const std::vector<Point<3>>& points,
                                                         const std::vector<Point<3>>& candidates) {
  std::vector<std::vector<std::size_t>> nearest;
  std::vector<double> squares(candidates.size());
  for (const Point<3>& point : points) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Point<3> offset = candidates[i] - point;
      const double last = cell.is_simplex() ? offset[0] + offset[1] + offset[2] : 0;
      squares[i] = dot(offset, offset) + last * last;
    }
    const double least = *std::min_element(squares.begin(), squares.end());
    auto& places = nearest.emplace_back();
    for (std::size_t i = 0; i < squares.size(); ++i)
      if (squares[i] <= least + 1e-13) places.push_back(i);
  }
  return nearest;
}

/// Carries [point][entry] between a cell and its children. Where several points are equally near
/// it takes their mean, which keeps a symmetric state symmetric.
class NearestPointTransfer {
 public:
  NearestPointTransfer(ReferenceCell cell, const CellRule& rule, std::size_t n_entries)
      : n_entries_(n_entries) {
    const std::vector<Point<3>> points = rule.in_dimension(cell.dim).points;
    std::vector<Point<3>> of_children;
    for (int child = 0; child < 1 << cell.dim; ++child)
      for (const Point<3>& xi : points)
        of_children.push_back(child_point_in_parent(cell, child, xi));
    in_parent_ = nearest_candidates(cell, of_children, points);
    in_children_ = nearest_candidates(cell, points, of_children);
    child_.resize(points.size() * n_entries);
  }

  /// The result lasts until the next call.
  const std::vector<double>& split(int child, const std::vector<double>& parent) {
    for (std::size_t q = 0; q < n_points(); ++q) {
      const auto& sources = in_parent_[child * n_points() + q];
      for (std::size_t k = 0; k < sources.size(); ++k)
        add_to_mean(k, &parent[sources[k] * n_entries_], &child_[q * n_entries_]);
    }
    return child_;
  }

  void merge(int child, const std::vector<double>& numbers, double* parent) const {
    for (std::size_t q = 0; q < n_points(); ++q) {
      const auto& sources = in_children_[q];
      for (std::size_t k = 0; k < sources.size(); ++k)
        if (sources[k] / n_points() == static_cast<std::size_t>(child))
          add_to_mean(k, &numbers[sources[k] % n_points() * n_entries_], parent + q * n_entries_);
    }
  }

 private:
  std::size_t n_points() const { return in_children_.size(); }

  /// Unlike a sum that is divided at the end, a running mean never rounds past its terms.
  void add_to_mean(std::size_t n_earlier, const double* entries, double* mean) const {
    for (std::size_t i = 0; i < n_entries_; ++i)
      mean[i] = n_earlier == 0 ? entries[i] : mean[i] + (entries[i] - mean[i]) / (n_earlier + 1);
  }

  std::size_t n_entries_;
  /// For each point of the children, which are numbered consecutively, the nearest points of the
  /// parent; and for each point of the parent, the nearest ones of the children.
  std::vector<std::vector<std::size_t>> in_parent_;
  std::vector<std::vector<std::size_t>> in_children_;
  std::vector<double> child_;
};

}  // namespace

std::vector<double> transfer_points(const MeshState& from, const MeshState& to,
                                    const CellRule& rule, int n_entries,
                                    const std::vector<double>& numbers) {
  const LogEvent event("transfer to adapted");
  const Forest& forest = to.forest();
  NearestPointTransfer children(forest.cell(), rule, n_entries);
  std::vector<double> of_cell(static_cast<std::size_t>(rule.n_points(forest.dimension)) *
                              n_entries);
  const auto read = [&](std::size_t cell) -> const std::vector<double>& {
    std::copy_n(&numbers[cell * of_cell.size()], of_cell.size(), of_cell.begin());
    return of_cell;
  };
  return transfer_cells(from.forest(), forest, of_cell.size(), read, children).values;
}

}  // namespace sumac::detail
