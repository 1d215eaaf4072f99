#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace sumac::detail {

/// A union-find structure with signs: each item equals either the representative of its class or
/// the opposite of that.
class SignedClasses {
 public:
  explicit SignedClasses(std::size_t n_items) : parent_(n_items), is_opposite_(n_items) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  /// The representative, and whether `item` is its opposite. Halves the path on the way.
  std::pair<std::size_t, bool> find(std::size_t item) {
    bool opposite = false;
    while (parent_[item] != item) {
      is_opposite_[item] = is_opposite_[item] != is_opposite_[parent_[item]];
      parent_[item] = parent_[parent_[item]];
      opposite = opposite != (is_opposite_[item] != 0);
      item = parent_[item];
    }
    return {item, opposite};
  }

  /// Makes `a` equal or opposite to `b`. Returns false if that contradicts earlier joins.
  bool join(std::size_t a, std::size_t b, bool opposite) {
    const auto [class_a, opposite_a] = find(a);
    const auto [class_b, opposite_b] = find(b);
    const bool classes_opposite = (opposite_a != opposite_b) != opposite;
    if (class_a == class_b) return !classes_opposite;
    parent_[std::max(class_a, class_b)] = std::min(class_a, class_b);
    is_opposite_[std::max(class_a, class_b)] = classes_opposite;
    return true;
  }

 private:
  std::vector<std::uint32_t> parent_;
  std::vector<std::uint8_t> is_opposite_;
};

}  // namespace sumac::detail
