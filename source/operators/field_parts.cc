// The connected parts of a mesh are found by union-find. Threads join the nodes of all cells at
// once, in trees whose links point to lower nodes. A root is then the lowest node of its part, in
// whatever order the threads have run. The ranks join their pieces through their ghosts.

#include "field_parts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "../base/exchange.h"
#include "../mesh/signed_classes.h"
#include "../space/ghost_cells.h"
#include "shape_integrals.h"
#include "sumac/base/detail/device.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

struct NodeForest {
  LocalIndex* parents;

  /// Finds the root of a node's tree, and halves the path on the way.
  SUMAC_FUNCTION LocalIndex root_of(LocalIndex node) const {
    // Other threads change these links, but only to other ancestors.
    volatile LocalIndex* links = parents;
    LocalIndex parent = links[node];
    while (parent != node) {
      const LocalIndex next = links[parent];
      if (next != parent) links[node] = next;
      node = parent;
      parent = next;
    }
    return node;
  }

  SUMAC_FUNCTION void join(LocalIndex a, LocalIndex b) const {
    while (true) {
      a = root_of(a);
      b = root_of(b);
      if (a == b) return;
      const LocalIndex high = a > b ? a : b;
      if (Kokkos::atomic_compare_exchange(parents + high, high, a > b ? b : a) == high) return;
    }
  }
};

/// Pairs of stored nodes that a constraint ties together.
std::vector<LocalIndex> constraint_links(const SpaceArrays& space) {
  const Constraints& constraints = space.constraints;
  std::vector<LocalIndex> links;
  for (std::size_t row = 0; row < constraints.nodes.size(); ++row) {
    const LocalIndex stand_in = space.index_map->n_local() + row;
    links.insert(links.end(), {stand_in, constraints.nodes[row]});
    for (std::size_t k = constraints.row_starts[row]; k < constraints.row_starts[row + 1]; ++k)
      links.insert(links.end(), {stand_in, constraints.masters[k]});
  }
  return links;
}

/// Pairs of nodes that join the cells of a discontinuous space, or a ghost cell's nodes.
std::vector<LocalIndex> face_links(const SpaceArrays& space) {
  const LocalIndex n = space.element().nodes_per_cell();
  const GhostCells ghosts(space);
  std::vector<LocalIndex> links;
  for (const FacePair& pair : space.faces->pairs)
    links.insert(links.end(), {pair.inner * n, ghosts.local_cell(pair.outer) * n});
  const LocalIndex first_ghost = space.mesh->n_cells * n;
  for (LocalIndex node = first_ghost; node < first_ghost + ghosts.size() * n; ++node)
    links.insert(links.end(), {node, node - node % n});
  return links;
}

/// For each node that `map` stores, itself or a lower one that this rank's cells connect it with.
template <class Number>
std::vector<LocalIndex> link_nodes(const Domain<Number>& domain, const IndexMap& map) {
  const SpaceArrays& space = *domain.space;
  const auto parents = allocate<LocalIndex>("node_parents", map.n_stored());
  const NodeForest forest{parents.data()};
  for_each_entry(
      "single nodes", parents.size(), KOKKOS_LAMBDA(std::size_t i) { forest.parents[i] = i; });
  const int n_nodes = domain.n_nodes();
  for (const Color<Number>& color : domain.colors) {
    const DofMap nodes = color;
    Kokkos::parallel_for(
        "join cell nodes", range(color.n_cells), KOKKOS_LAMBDA(std::size_t cell) {
          const LocalIndex first = nodes.node(cell, 0).index();
          for (int i = 1; i < n_nodes; ++i) forest.join(first, nodes.node(cell, i).index());
        });
  }
  const auto links =
      upload("node_links", space.is_discontinuous() ? face_links(space) : constraint_links(space));
  Kokkos::parallel_for(
      "join linked nodes", range(links.size() / 2),
      KOKKOS_LAMBDA(std::size_t k) { forest.join(links(2 * k), links(2 * k + 1)); });
  return download(parents);
}

/// Collective. Replaces each of `parents` by the node's part, and returns the number of parts.
LocalIndex number_parts(const IndexMap& map, std::vector<LocalIndex>& parents) {
  MPI_Comm comm = map.communicator();
  LocalIndex n_pieces = 0;
  for (std::size_t node = 0; node < parents.size(); ++node)
    parents[node] = parents[node] == node ? n_pieces++ : parents[parents[node]];
  const auto first_piece = static_cast<LocalIndex>(sum_of_lower_ranks(comm, n_pieces));

  std::vector<LocalIndex> owners_pieces(map.n_owned());
  for (const LocalIndex node : map.shared_entries())
    owners_pieces[node] = first_piece + parents[node];
  import_ghosts(map, owners_pieces);
  std::vector<std::array<LocalIndex, 2>> contacts;
  for (std::size_t ghost = map.n_owned(); ghost < map.n_local(); ++ghost)
    contacts.push_back({first_piece + parents[ghost], owners_pieces[ghost]});
  sort_unique(contacts);

  std::vector<LocalIndex> part_of_piece(mpi::sum(comm, std::int64_t{n_pieces}));
  SignedClasses pieces(part_of_piece.size());
  for (const auto& [ours, theirs] : gather_all(comm, contacts)) pieces.join(ours, theirs, false);
  LocalIndex n_parts = 0;
  for (std::size_t piece = 0; piece < part_of_piece.size(); ++piece) {
    const std::size_t first = pieces.find(piece).first;
    part_of_piece[piece] = first == piece ? n_parts++ : part_of_piece[first];
  }
  for (LocalIndex& entry : parents) entry = part_of_piece[first_piece + entry];
  return n_parts;
}

/// Collective. For each part, counts the constraints that adding a constant would violate. Ranks
/// count their ghosts too, so only a count of zero is exact.
std::vector<double> count_fixing_constraints(const SpaceArrays& space,
                                             const std::vector<LocalIndex>& labels, int n_parts) {
  std::vector<double> n_fixing(n_parts);
  for (std::size_t node = 0; node < space.is_dirichlet.size(); ++node)
    if (space.is_dirichlet[node] != 0) ++n_fixing[labels[node]];
  const Constraints& constraints = space.constraints;
  for (std::size_t row = 0; row < constraints.nodes.size(); ++row) {
    double sum = 0;
    for (std::size_t k = constraints.row_starts[row]; k < constraints.row_starts[row + 1]; ++k)
      sum += constraints.weights[k];
    if (std::abs(sum - 1) > 1e-9) ++n_fixing[labels[constraints.nodes[row]]];
  }
  mpi::sum(space.index_map->communicator(), n_fixing.data(), n_parts);
  return n_fixing;
}

/// Collective. For each part, about how many cells of a typical size span its longest side.
std::vector<double> count_cells_along(const SpaceArrays& space,
                                      const std::vector<LocalIndex>& labels, int n_parts) {
  struct Box {
    std::array<double, 3> lower{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    std::array<double, 3> upper{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

    void include(int d, double x) {
      lower[d] = std::min(lower[d], x);
      upper[d] = std::max(upper[d], x);
    }
  };
  const MeshArrays& mesh = *space.mesh;
  std::vector<Box> boxes(n_parts);
  std::vector<double> volumes(n_parts);
  std::vector<double> weighted_sizes(n_parts);
  const int n_coordinates = mesh.nodes_per_cell() * mesh.dim;
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const LocalIndex part = labels[space.cell_nodes(cell, 0)];
    const double* x = geometry_of(mesh, cell);
    Box box;
    for (int i = 0; i < n_coordinates; ++i) box.include(i % mesh.dim, x[i]);
    double volume = 1;
    double size = 0;
    for (int d = 0; d < mesh.dim; ++d) {
      volume *= box.upper[d] - box.lower[d];
      size = std::max(size, box.upper[d] - box.lower[d]);
      for (const double end : {box.lower[d], box.upper[d]}) boxes[part].include(d, end);
    }
    volumes[part] += volume;
    weighted_sizes[part] += volume * size;
  }

  MPI_Comm comm = space.index_map->communicator();
  mpi::sum(comm, volumes.data(), n_parts);
  mpi::sum(comm, weighted_sizes.data(), n_parts);
  std::vector<double> counts(n_parts);
  for (int part = 0; part < n_parts; ++part)
    for (int d = 0; d < mesh.dim && volumes[part] > 0; ++d) {
      const double upper = mpi::max(comm, boxes[part].upper[d]);
      const double side = upper - mpi::min(comm, boxes[part].lower[d]);
      counts[part] = std::max(counts[part], side * volumes[part] / weighted_sizes[part]);
    }
  return counts;
}

/// The volume of a part, and its number of free DoFs.
template <class Number>
Sums<2> measure_part(const FieldParts<Number>& parts, Number part) {
  const Number* labels = parts.labels.view().data();
  const Number* weights = parts.weights.view().data();
  return sum_over_entries<2>(
      "part volume", *parts.labels.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        const double is_inside = labels[i] == part ? 1 : 0;
        return Sums<2>{{is_inside * weights[i], is_inside}};
      });
}

}  // namespace

template <class Number>
std::vector<FreeConstant<Number>> constants_on_parts(const Domain<Number>& system, int field) {
  const Domain<Number>& domain = system.field(field);
  const auto& map = domain.space->index_map;
  const auto with_ghosts = with_ghost_cells(*domain.space);
  std::vector<LocalIndex> labels = link_nodes(domain, *with_ghosts);
  const int n_parts = static_cast<int>(number_parts(*with_ghosts, labels));
  const std::vector<double> n_fixing = count_fixing_constraints(*domain.space, labels, n_parts);
  if (std::find(n_fixing.begin(), n_fixing.end(), 0) == n_fixing.end()) return {};
  const std::vector<double> n_cells_along = count_cells_along(*domain.space, labels, n_parts);

  const auto parts = std::make_shared<FieldParts<Number>>();
  parts->field = field;
  parts->labels = Vector<Number>(map);
  parts->labels.copy_from_host({labels.begin(), labels.begin() + map->n_owned()});
  domain.constraints->fill_constrained(parts->labels, -1);
  parts->weights = shape_integrals(domain);

  std::vector<FreeConstant<Number>> constants;
  for (int part = 0; part < n_parts; ++part) {
    const Sums<2> size = measure_part<Number>(*parts, part);
    if (n_fixing[part] > 0 || !(size[0] > 0)) continue;
    const double n_dofs_across = std::max(std::pow(size[1], 1.0 / domain.space->mesh->dim),
                                          domain.space->degree * n_cells_along[part]);
    constants.push_back({parts, part, size[0], n_dofs_across, domain.space->degree});
  }
  return constants;
}

template std::vector<FreeConstant<float>> constants_on_parts(const Domain<float>&, int);
template std::vector<FreeConstant<double>> constants_on_parts(const Domain<double>&, int);

}  // namespace sumac::detail
