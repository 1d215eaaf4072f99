#include "sumac/fields/detail/nodal_average.h"

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {

Vector<double> nodal_average(const SpaceArrays& space, const Vector<double>& u,
                             const SpaceArrays& target, const AddChunk& add_chunk) {
  const LogEvent event("nodal average");
  u.require_layout(*space.index_map, "The vector");
  const MeshArrays& mesh = *space.mesh;
  Vector<double> sums(target.index_map);
  Vector<double> counts(target.index_map);

  mpi::fail_together(space.index_map->communicator(), [&] {
    if (target.mesh->fingerprint != mesh.fingerprint)
      throw UsageError("The target of a nodal average must be on the same mesh as the space.");
    auto grid = SampleGrid::of_nodes(mesh.cell(), target.degree);
    grid.shrink(1e-10);
    ChunkSampler sample(space, u, grid);
    const DeviceCellNodes nodes(target.cell_nodes);
    const bool has_threads = ExecutionSpace().concurrency() > 1;
    for (const CellChunk& chunk : sample.chunks())
      add_chunk({sample(chunk), nodes.table(), target.n_components, has_threads,
                 sums.storage().data(), counts.storage().data()});
    ExecutionSpace().fence();
  });

  sums.compress();
  counts.compress();
  double* values = sums.view().data();
  const double* n_cells = counts.view().data();
  const std::size_t n = target.n_components;
  for_each_entry(
      "divide_by_counts", target.index_map->n_owned() / n, KOKKOS_LAMBDA(std::size_t node) {
        for (std::size_t c = 0; c < n; ++c) values[node * n + c] /= n_cells[node * n];
      });
  complete(target, sums);
  ExecutionSpace().fence();
  return sums;
}

}  // namespace sumac::detail
