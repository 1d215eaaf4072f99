#include "root_summary.h"

#include "../base/exchange.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

void broadcast_groups(MPI_Comm comm, std::vector<Group>& groups) {
  groups.resize(from_root(comm, groups.size()));
  for (Group& group : groups) {
    group.tag = from_root(comm, group.tag);
    broadcast(comm, group.name);
    broadcast(comm, group.labels);
  }
}

}  // namespace

RootSummary::RootSummary(CoarseMesh mesh, std::vector<PeriodicPair> pairs, MPI_Comm comm,
                         const RootArrangement* arrangement) {
  const LogEvent event("order cells");
  mpi::fail_together(comm, [&] {
    if (mpi::rank(comm) != 0) return;
    whole = std::make_unique<RootMesh>(std::move(mesh), std::move(pairs), arrangement);
    summarize();
  });
  broadcast_groups(comm, boundaries);
  broadcast_groups(comm, materials);
  broadcast_groups(comm, node_groups);
  notes.resize(from_root(comm, notes.size()));
  for (std::string& note : notes) broadcast(comm, note);
  dim = from_root(comm, dim);
  family = from_root(comm, family);
  geometry_degree = from_root(comm, geometry_degree);
  n_roots = from_root(comm, n_roots);
  n_parts = from_root(comm, n_parts);
  broadcast(comm, material_labels);
  broadcast(comm, periodic_entities.entries);
}

void RootSummary::summarize() {
  boundaries = whole->boundaries;
  materials = whole->materials;
  node_groups = whole->node_groups;
  notes = whole->notes;
  dim = whole->source.dim;
  family = whole->source.family;
  geometry_degree = whole->geometry_degree();
  n_roots = whole->roots.size();
  n_parts = whole->n_parts;
  const std::set<int> labels(whole->cell_labels.begin(), whole->cell_labels.end());
  material_labels.assign(labels.begin(), labels.end());
  periodic_entities = find_periodic_entities(*whole);
}

}  // namespace sumac::detail
