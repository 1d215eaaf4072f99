#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "sumac/linalg/vector.h"

namespace sumac::detail {

/// Numbered vectors that are made on first use, and kept from one solve to the next.
template <class Number>
class WorkVectors {
 public:
  WorkVectors() = default;
  WorkVectors(WorkVectors&&) noexcept = default;
  WorkVectors& operator=(WorkVectors&&) noexcept = default;

  /// Drops the vectors if they were made for another map.
  void use(const std::shared_ptr<const IndexMap>& map) {
    if (map != map_) vectors_.clear();
    map_ = map;
  }

  /// The entries are whatever the last user left. The reference outlasts further calls.
  Vector<Number>& operator[](std::size_t i) {
    while (vectors_.size() <= i) vectors_.push_back(std::make_unique<Vector<Number>>(map_));
    return *vectors_[i];
  }

 private:
  std::shared_ptr<const IndexMap> map_;
  std::vector<std::unique_ptr<Vector<Number>>> vectors_;
};

}  // namespace sumac::detail
