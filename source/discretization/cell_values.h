#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"
#include "sumac/discretization/detail/arrays.h"

namespace sumac::detail {

inline std::size_t nodes_per_cell(const SpaceArrays& space) {
  return power(space.degree + 1, space.mesh->dim);
}

inline const LocalIndex* nodes_of(const SpaceArrays& space, std::size_t cell) {
  return &space.cell_nodes[cell * nodes_per_cell(space)];
}

inline const double* geometry_of(const MeshArrays& mesh, std::size_t cell) {
  return &mesh.geometry_nodes[cell * power(mesh.mapping_degree + 1, mesh.dim) * mesh.dim];
}

/// Reads the local values of a function cell by cell.
class CellReader {
 public:
  /// Collective. Throws if there are too few values.
  CellReader(const SpaceArrays& space, const std::vector<double>& local_values)
      : space_(&space), local_(&local_values), nodal_(nodes_per_cell(space) * space.n_components) {
    mpi::fail_together(space.index_map->communicator(), [&] {
      if (local_values.size() < space.index_map->n_local())
        throw UsageError(fmt::format("Got {} values for a space with {} owned and ghost DoFs.",
                                     local_values.size(), space.index_map->n_local()));
    });
  }

  /// The values as [node][component], until the next call.
  const std::vector<double>& operator()(std::size_t cell) {
    const std::size_t n = space_->n_components;
    const LocalIndex* nodes = nodes_of(*space_, cell);
    for (std::size_t i = 0; i * n < nodal_.size(); ++i)
      std::copy_n(&(*local_)[nodes[i] * n], n, &nodal_[i * n]);
    return nodal_;
  }

 private:
  const SpaceArrays* space_;
  const std::vector<double>* local_;
  std::vector<double> nodal_;
};

/// Copies a cell's [node][width] values to those of its nodes that `by_node` has room for.
inline void scatter(const SpaceArrays& space, std::size_t cell, std::size_t width,
                    const std::vector<double>& nodal, std::vector<double>& by_node) {
  const LocalIndex* nodes = nodes_of(space, cell);
  for (std::size_t i = 0; i * width < nodal.size(); ++i)
    if (nodes[i] * width < by_node.size())
      std::copy_n(&nodal[i * width], width, &by_node[nodes[i] * width]);
}

}  // namespace sumac::detail
