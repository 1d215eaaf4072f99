#include "sampled_cells.h"

namespace sumac::detail {

std::vector<CellKey> cells_with_ancestors(const Forest& forest) {
  const int dim = forest.dimension;
  std::vector<CellKey> keys;
  for (const CellKey& key : forest.keys) {
    int level = key.level;
    while (level > 0 && key.child_number(dim, level) == 0) --level;
    for (; level <= key.level; ++level) keys.push_back({key.path, key.tree, level});
  }
  return keys;
}

SampledCells::SampledCells(MPI_Comm comm, std::vector<CellKey> keys, std::vector<double> nodes,
                           std::size_t cell_size)
    : comm_(comm),
      keys_(std::move(keys)),
      nodes_(std::move(nodes)),
      cell_size_(cell_size),
      owners_(comm, keys_.empty() ? nullptr : keys_.data()) {}

std::vector<double> SampledCells::nodes_of(const std::vector<CellKey>& cells) const {
  const auto append_nodes = [&](const CellKey& cell, std::vector<double>& answer) {
    const double* nodes = &nodes_.at(position_of(cell, keys_) * cell_size_);
    answer.insert(answer.end(), nodes, nodes + cell_size_);
  };
  return ask<double>(comm_, cells, owners_, append_nodes).values;
}

}  // namespace sumac::detail
