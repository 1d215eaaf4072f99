#pragma once

#include "../mesh/cell_locator.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {

/// Collective. Carries `cell_size` numbers for each cell to the cells of an adapted forest, on
/// whichever rank they are. `read(cell)` gives the numbers of an old cell.
/// `children.split(child, parent)` gives those of a child, and `children.merge(child, numbers,
/// parent)` writes a child's share of its parent's, for one child after the other.
template <class Read, class Children>
Answers<double> transfer_cells(const Forest& old_forest, const Forest& forest,
                               std::size_t cell_size, Read& read, Children& children) {
  const int dim = forest.dimension;
  // The children of a merged cell were all on one rank. A cell gets no answer if it is more than
  // one level from the old ones.
  const CellLocator locator(old_forest);
  const auto& old_keys = old_forest.keys;
  const auto look_up = [&](const CellKey& key, std::vector<double>& answer) {
    const std::size_t cell = locator.local_cell(key);
    const std::size_t last = cell + (1 << dim) - 1;
    const int n_splits = key.level - old_keys[cell].level;
    if (n_splits == 0 || n_splits == 1) {
      const auto& values =
          n_splits == 0 ? read(cell) : children.split(key.child_number(dim, key.level), read(cell));
      answer.insert(answer.end(), values.begin(), values.end());
    } else if (n_splits == -1 && last < old_keys.size() &&
               old_keys[last] == key.child(dim, last - cell)) {
      answer.resize(answer.size() + cell_size);
      for (int child = 0; child < 1 << dim; ++child)
        children.merge(child, read(cell + child), &answer[answer.size() - cell_size]);
    }
  };
  auto answers = ask<double>(forest.comm, forest.keys, locator, look_up);
  mpi::fail_together(forest.comm, [&] {
    if (answers.values.size() != forest.keys.size() * cell_size)
      throw UsageError("The meshes are more than one level apart. Transfer after each adaptation.");
  });
  return answers;
}

}  // namespace sumac::detail
