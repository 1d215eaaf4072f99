#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "sumac/base/tensor.h"

namespace sumac::detail {

/// A box whose sides follow the axes.
struct AlignedBox {
  Point<3> lower;
  Point<3> upper;

  void enclose(const AlignedBox& other) {
    for (int d = 0; d < 3; ++d) {
      lower[d] = std::min(lower[d], other.lower[d]);
      upper[d] = std::max(upper[d], other.upper[d]);
    }
  }

  double squared_distance(const Point<3>& x) const {
    double sum = 0;
    for (int d = 0; d < 3; ++d) {
      const double gap = std::max(0.0, std::max(lower[d] - x[d], x[d] - upper[d]));
      sum += gap * gap;
    }
    return sum;
  }
};

/// A bounding volume hierarchy. Its items follow a space-filling curve, so each level only has to
/// enclose short runs of the one below, and nothing is sorted.
class BoxTree {
 public:
  explicit BoxTree(std::vector<AlignedBox> items = {}) {
    levels_.push_back(std::move(items));
    while (levels_.back().size() > 1) {
      const std::vector<AlignedBox>& below = levels_.back();
      std::vector<AlignedBox> level((below.size() + n_children - 1) / n_children);
      for (std::size_t i = 0; i < below.size(); ++i)
        if (i % n_children == 0)
          level[i / n_children] = below[i];
        else
          level[i / n_children].enclose(below[i]);
      levels_.push_back(std::move(level));
    }
  }

  /// The box around all items, or none if there are none.
  const std::vector<AlignedBox>& top() const { return levels_.back(); }

  /// Calls `visit(item)` for each item whose box is within `radius` of `x`. It descends
  /// into nearer boxes first, and `visit` may lower `radius` on the way.
  template <class Visit>
  void for_each_near(const Point<3>& x, const double& radius, const Visit& visit) const {
    descend(levels_.size() - 1, 0, x, radius,
            [&](std::size_t item, double /*squared_distance*/) { visit(item); });
  }

  /// The item with the nearest box. There must be one.
  std::size_t nearest_item(const Point<3>& x) const {
    std::size_t nearest = 0;
    double radius = HUGE_VAL;
    descend(levels_.size() - 1, 0, x, radius, [&](std::size_t item, double squared_distance) {
      nearest = item;
      radius = std::sqrt(squared_distance);
    });
    return nearest;
  }

 private:
  static constexpr std::size_t n_children = 4;

  template <class Visit>
  void descend(std::size_t level, std::size_t first, const Point<3>& x, const double& radius,
               const Visit& visit) const {
    std::array<std::pair<double, std::size_t>, n_children> near;
    std::size_t n_near = 0;
    for (std::size_t i = first; i < std::min(first + n_children, levels_[level].size()); ++i) {
      const double square = levels_[level][i].squared_distance(x);
      if (square > radius * radius) continue;
      std::size_t place = n_near++;
      for (; place > 0 && near[place - 1].first > square; --place) near[place] = near[place - 1];
      near[place] = {square, i};
    }
    for (std::size_t k = 0; k < n_near && near[k].first <= radius * radius; ++k)
      if (level == 0)
        visit(near[k].second, near[k].first);
      else
        descend(level - 1, near[k].second * n_children, x, radius, visit);
  }

  /// The boxes of each level, from the items up to the top.
  std::vector<std::vector<AlignedBox>> levels_;
};

}  // namespace sumac::detail
