#pragma once

#include <mpi.h>

#include <memory>

#include "periodic_entities.h"
#include "root_mesh.h"

namespace sumac::detail {

/// What every rank knows of a mesh's roots. Nothing in it grows with the volume of the mesh, but on
/// rank 0. Meshes that share it come from the same cells.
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
  /// See `RootMesh::n_parts`.
  std::uint32_t n_parts = 0;
  PeriodicEntities periodic_entities;

  /// Only rank 0 has it.
  std::unique_ptr<const RootMesh> whole;

 private:
  void summarize();
};

}  // namespace sumac::detail
