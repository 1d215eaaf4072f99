#pragma once

#include <unordered_map>
#include <vector>

#include "mesh/msh/msh_file.h"

namespace sumac::detail::reader::msh {

/// The position in `MshFile::points` of the node with each tag. Tags nearly always count up from
/// one, and an array is several times as fast as a hash table.
class NodePositions {
 public:
  /// Only tags below `n_dense` go into the array, which bounds its size.
  explicit NodePositions(std::size_t n_dense) : n_dense_(n_dense) {}

  /// The position of a tag's node, which is `none` for a new tag.
  Index& operator[](std::uint64_t tag) {
    if (tag >= n_dense_) return sparse_.try_emplace(tag, none).first->second;
    if (tag >= dense_.size()) dense_.resize(tag + 1, none);
    return dense_[tag];
  }

 private:
  std::size_t n_dense_;
  std::vector<Index> dense_;
  std::unordered_map<std::uint64_t, Index> sparse_;
};

}  // namespace sumac::detail::reader::msh
