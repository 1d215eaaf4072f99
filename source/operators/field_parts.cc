// Threads join the nodes of all cells at once, in a forest whose links point to lower nodes. A root
// is then the lowest node of its part, in whatever order the threads have run. The ranks join their
// pieces through their ghosts.

#include "field_parts.h"

#include <array>
#include <cmath>

#include "../base/exchange.h"
#include "../mesh/signed_classes.h"
#include "sumac/base/detail/device.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

struct NodeForest {
  LocalIndex* parents;

  /// Halves the path on the way.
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

/// For each stored node, itself or a lower one that this rank's cells connect it with.
template <class Number>
std::vector<LocalIndex> link_nodes(const Domain<Number>& domain) {
  const SpaceArrays& space = *domain.space;
  const auto parents = allocate<LocalIndex>("node_parents", space.index_map->n_stored());
  const NodeForest forest{parents.data()};
  for_each_entry(
      "single nodes", parents.size(), KOKKOS_LAMBDA(std::size_t i) { forest.parents[i] = i; });
  const int n_nodes = domain.n_nodes();
  for (const Color<Number>& color : domain.colors) {
    const auto nodes = color.local_to_global;
    Kokkos::parallel_for(
        "join cell nodes", range(color.n_cells), KOKKOS_LAMBDA(std::size_t cell) {
          constexpr std::size_t width = Simd<Number>::width;
          const LocalIndex first = PackedNode{nodes(cell / width, 0, cell % width)}.index();
          for (int i = 1; i < n_nodes; ++i)
            forest.join(first, PackedNode{nodes(cell / width, i, cell % width)}.index());
        });
  }
  const auto links = upload("constraint_links", constraint_links(space));
  Kokkos::parallel_for(
      "join constrained nodes", range(links.size() / 2),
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

/// The shape functions of a domain's cells, as [point][node].
template <class Number>
std::vector<double> shape_values(const Domain<Number>& domain) {
  const ElementLayout element = domain.space->element();
  if (element.cell().is_simplex())
    return simplex_shapes(element.dim, element.degree,
                          domain.rule.in_dimension(element.dim).points)[0];
  const int n_nodes_1d = element.n_nodes_1d();
  const int n_points_1d = static_cast<int>(domain.rule.line.points.size());
  const auto line = lagrange_values(gauss_lobatto_rule(n_nodes_1d).points, domain.rule.line.points);
  std::vector<double> values;
  for (int point = 0; point < domain.n_points(); ++point)
    for (int node = 0; node < domain.n_nodes(); ++node) {
      values.push_back(1);
      for (int d = 0, q = point, i = node; d < element.dim; ++d, q /= n_points_1d, i /= n_nodes_1d)
        values.back() *= line[q % n_points_1d * n_nodes_1d + i % n_nodes_1d];
    }
  return values;
}

/// Adds the integrals of the shape functions on one chunk of a color's batches.
template <class Number>
struct IntegrateShapes {
  static constexpr std::size_t width = Simd<Number>::width;

  decltype(DofMap::local_to_global) nodes;
  PackView<Number> JxW;
  DeviceArray<double> shapes;
  std::size_t n_cells;
  std::size_t batches_per_chunk;
  Number* integrals;

  SUMAC_FUNCTION void operator()(std::size_t chunk) const {
    const std::size_t n_nodes = nodes.extent(1);
    for (std::size_t batch = chunk * batches_per_chunk;
         batch < (chunk + 1) * batches_per_chunk && batch * width < n_cells; ++batch)
      for (std::size_t i = 0; i < n_nodes; ++i) {
        Simd<Number> sum = Number(0);
        for (std::size_t q = 0; q < JxW.extent(1); ++q)
          sum += Number(shapes(q * n_nodes + i)) * JxW(batch, q, 0);
        for (std::size_t lane = 0; lane < width && batch * width + lane < n_cells; ++lane) {
          Number* entry = integrals + PackedNode{nodes(batch, i, lane)}.index();
          if constexpr (on_gpu)
            atomic_add(entry, Number(sum[lane]));
          else
            *entry += sum[lane];
        }
      }
  }
};

/// Collective.
template <class Number>
Vector<Number> shape_integrals(const Domain<Number>& domain) {
  Vector<Number> integrals(domain.space->index_map);
  const auto shapes = upload("shape_values", shape_values(domain));
  mpi::fail_together(domain.communicator(), [&] {
    for (const Color<Number>& color : domain.colors) {
      PointGeometry<Number> geometry;
      geometry.JxW = allocate_packs<Number>("JxW", color.n_batches, domain.n_points(), 1);
      compute_point_geometry(domain, color, geometry);
      Kokkos::parallel_for(
          "integrate shapes", range(divide_rounding_up(color.n_batches, color.batches_per_chunk)),
          IntegrateShapes<Number>{color.local_to_global, geometry.JxW, shapes, color.n_cells,
                                  color.batches_per_chunk, integrals.storage().data()});
    }
  });
  domain.constraints->add_scratch_to_masters(integrals);
  integrals.compress();
  return integrals;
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
  std::vector<LocalIndex> labels = link_nodes(domain);
  const int n_parts = static_cast<int>(number_parts(*map, labels));

  const auto parts = std::make_shared<FieldParts<Number>>();
  parts->field = field;
  parts->labels = Vector<Number>(map);
  parts->labels.copy_from_host({labels.begin(), labels.begin() + map->n_owned()});
  domain.constraints->fill_constrained(parts->labels, -1);
  parts->weights = shape_integrals(domain);

  std::vector<FreeConstant<Number>> constants;
  for (int part = 0; part < n_parts; ++part)
    if (const Sums<2> size = measure_part<Number>(*parts, part); size[0] > 0)
      constants.push_back({parts, part, size[0], std::pow(size[1], 1.0 / domain.space->mesh->dim)});
  return constants;
}

template std::vector<FreeConstant<float>> constants_on_parts(const Domain<float>&, int);
template std::vector<FreeConstant<double>> constants_on_parts(const Domain<double>&, int);

}  // namespace sumac::detail
