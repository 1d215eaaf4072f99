#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

inline std::size_t nodes_per_cell(const SpaceArrays& space) {
  return space.element().nodes_per_cell();
}

inline GlobalIndex global_node(const SpaceArrays& space, LocalIndex node) {
  return space.index_map->to_global(node * space.n_components) / space.n_components;
}

/// Collective. Throws if any rank has fewer values than it needs.
inline void require_values(const IndexMap& map, std::size_t n_given, std::size_t n_needed) {
  mpi::fail_together(map.communicator(), [&] {
    if (n_given < n_needed)
      throw UsageError(fmt::format("Got {} values for a function that needs {} on this rank.",
                                   n_given, n_needed));
  });
}

/// Reads the local values of a function cell by cell.
class CellReader {
 public:
  /// Collective. Throws if there are too few values.
  CellReader(const SpaceArrays& space, const std::vector<double>& local_values)
      : space_(&space), local_(&local_values), nodal_(nodes_per_cell(space) * space.n_components) {
    require_values(*space.index_map, local_values.size(), space.index_map->n_local());
  }

  /// The values as [node][component], until the next call.
  const std::vector<double>& operator()(std::size_t cell) {
    const std::size_t n = space_->n_components;
    for (std::size_t i = 0; i * n < nodal_.size(); ++i)
      std::copy_n(&(*local_)[space_->cell_nodes(cell, i) * n], n, &nodal_[i * n]);
    return nodal_;
  }

 private:
  const SpaceArrays* space_;
  const std::vector<double>* local_;
  std::vector<double> nodal_;
};

/// Copies a cell's [node][width] values to those of its nodes that `by_node` has room for.
inline void scatter(const SpaceArrays& space, std::size_t cell, std::size_t width,
                    const double* nodal, std::vector<double>& by_node) {
  for (std::size_t i = 0, n_nodes = nodes_per_cell(space); i < n_nodes; ++i)
    if (const std::size_t node = space.cell_nodes(cell, i); node * width < by_node.size())
      std::copy_n(&nodal[i * width], width, &by_node[node * width]);
}

}  // namespace sumac::detail
