#pragma once

#include <mpi.h>

#include <memory>

#include "periodic_entities.h"
#include "root_mesh.h"

namespace sumac::detail {

/// What every rank knows of a mesh's roots. Except on rank 0, nothing in it grows with the volume
/// of the mesh. Meshes that share it come from the same cells.
struct RootSummary {
  RootSummary() = default;
  /// Collective. Only rank 0's arguments count.
  RootSummary(CoarseMesh mesh, std::vector<PeriodicPair> pairs, MPI_Comm comm,
              const RootArrangement* arrangement = nullptr);

  ReferenceCell cell() const { return {family, dim}; }

  std::vector<Group> boundaries;
  std::vector<Group> materials;
  std::vector<Group> node_groups;  ///< Their members are in `whole`.
  std::vector<std::string> notes;

  // A user's triangulation has none of the rest.
  int dim = 0;
  CellFamily family = CellFamily::hypercube;
  int geometry_degree = 1;
  std::uint32_t n_roots = 0;
  /// The material tags that cells have, in ascending order.
  std::vector<int> material_labels;
  /// The number of connected parts, as `RootMesh::n_parts` defines them.
  std::uint32_t n_parts = 0;
  PeriodicEntities periodic_entities;

  /// All roots on rank 0, and null on the other ranks.
  std::unique_ptr<const RootMesh> whole;

 private:
  void summarize();
};

}  // namespace sumac::detail
