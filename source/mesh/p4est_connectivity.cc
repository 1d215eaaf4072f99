// The roots are oriented: all cells around an edge agree on its direction. So in p4est's terms no
// edge is flipped, and each face has orientation zero.

#include <fmt/format.h>

#include <numeric>

#include "../base/exchange.h"
#include "entity_table.h"
#include "p4est_api.h"
#include "signed_classes.h"

namespace sumac::detail {
namespace {

/// Numbers the roots' entities of one dimension, as [tree][entity], with one number for all
/// periodic images.
std::vector<p4est_topidx_t> number_root_entities(const RootSummary& roots, MPI_Comm comm,
                                                 const std::vector<int>& entities) {
  std::vector<p4est_topidx_t> numbers;
  if (roots.whole) {
    EntityTable table(roots.n_roots, roots.dim);
    for (const Root& root : roots.whole->roots)
      for (const int entity : entities) {
        const Corners corners = corners_of(root.vertices.data(), entity_shapes[entity]);
        numbers.push_back(table.insert(sorted(roots.periodic_entities.representative(corners))));
      }
  }
  broadcast(comm, numbers);
  return numbers;
}

/// The entities of a dimension, by their first axis and then lexicographically, as p4est counts
/// corners and edges.
std::vector<int> entities_of_dimension(int dim, int entity_dim) {
  std::vector<int> entities;
  for (int axis = 0; axis < dim; ++axis)
    for (int entity = 0; entity < entities_per_cell(dim); ++entity)
      if (entity_shapes[entity].dim == entity_dim && entity_shapes[entity].axes[0] == axis)
        entities.push_back(entity);
  return entities;
}

p4est_topidx_t count_distinct(const std::vector<p4est_topidx_t>& numbers) {
  return 1 + *std::max_element(numbers.begin(), numbers.end());
}

/// For each face, as [tree][face], the face that it meets, or itself on the boundary.
std::vector<p4est_topidx_t> face_partners(const RootSummary& roots, MPI_Comm comm) {
  std::vector<int> entities(2 * roots.dim);
  for (int face = 0; face < 2 * roots.dim; ++face) entities[face] = face_entity(roots.dim, face);
  const auto numbers = number_root_entities(roots, comm, entities);
  std::vector<p4est_topidx_t> first(count_distinct(numbers), -1);
  std::vector<p4est_topidx_t> partners(numbers.size());
  for (std::size_t face = 0; face < numbers.size(); ++face) {
    if (first[numbers[face]] < 0) first[numbers[face]] = face;
    partners[face] = first[numbers[face]];
    partners[partners[face]] = face;
  }
  return partners;
}

/// Renumbers corners or edges, so that two trees share one only if a chain of faces around it
/// connects them. Such a set of trees is a fan. Returns whether any corner or edge has several
/// fans.
bool separate_fans(int dim, const std::vector<int>& entities,
                   const std::vector<p4est_topidx_t>& partners,
                   std::vector<p4est_topidx_t>& numbers) {
  std::vector<std::vector<int>> on_face(2 * dim);
  for (int face = 0; face < 2 * dim; ++face)
    for (std::size_t k = 0; k < entities.size(); ++k)
      if (lies_on_face(entities[k], face)) on_face[face].push_back(k);

  SignedClasses fans(numbers.size());
  for (std::size_t face = 0; face < partners.size(); ++face) {
    const std::size_t other = partners[face];
    if (other >= face) continue;
    for (const int k : on_face[face % (2 * dim)])
      for (const int l : on_face[other % (2 * dim)]) {
        const std::size_t ours = face / (2 * dim) * entities.size() + k;
        const std::size_t theirs = other / (2 * dim) * entities.size() + l;
        if (numbers[ours] == numbers[theirs]) fans.join(ours, theirs, false);
      }
  }

  const p4est_topidx_t n_entities = count_distinct(numbers);
  p4est_topidx_t n_fans = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t earliest = fans.find(i).first;
    numbers[i] = earliest == i ? n_fans++ : numbers[earliest];
  }
  return n_fans > n_entities;
}

/// Lists the trees around each corner or edge, and which of their corners or edges it is.
void list_trees_around(const std::vector<p4est_topidx_t>& numbers, int per_tree,
                       p4est_topidx_t* of_trees, p4est_topidx_t* starts, p4est_topidx_t* trees,
                       std::int8_t* places) {
  const std::size_t count = count_distinct(numbers);
  std::copy(numbers.begin(), numbers.end(), of_trees);
  std::fill_n(starts, count + 1, 0);
  for (const p4est_topidx_t number : numbers) ++starts[number + 1];
  std::partial_sum(starts, starts + count + 1, starts);
  std::vector<p4est_topidx_t> next(starts, starts + count);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const p4est_topidx_t k = next[numbers[i]]++;
    trees[k] = i / per_tree;
    places[k] = i % per_tree;
  }
}

}  // namespace

template <int dim>
TreeConnections<dim> connect_trees(const RootSummary& roots, MPI_Comm comm) {
  if (roots.n_roots > INT32_MAX / 12)
    throw InputError(fmt::format(
        "p4est cannot refine a mesh of {} unrefined cells locally. Start from a coarser one.",
        roots.n_roots));
  const auto partners = face_partners(roots, comm);
  bool has_pinches = false;
  const auto number_fans = [&](int entity_dim) {
    const std::vector<int> entities = entities_of_dimension(dim, entity_dim);
    auto numbers = number_root_entities(roots, comm, entities);
    has_pinches |= separate_fans(dim, entities, partners, numbers);
    return numbers;
  };

  std::shared_ptr<typename P4estApi<dim>::Connectivity> result;
  const auto corners = number_fans(0);
  if constexpr (dim == 2) {
    result.reset(p4est_connectivity_new(0, roots.n_roots, count_distinct(corners), corners.size()),
                 p4est_connectivity_destroy);
  } else {
    const auto edges = number_fans(1);
    result.reset(p8est_connectivity_new(0, roots.n_roots, count_distinct(edges), edges.size(),
                                        count_distinct(corners), corners.size()),
                 p8est_connectivity_destroy);
    list_trees_around(edges, 12, result->tree_to_edge, result->ett_offset, result->edge_to_tree,
                      result->edge_to_edge);
  }
  list_trees_around(corners, 1 << dim, result->tree_to_corner, result->ctt_offset,
                    result->corner_to_tree, result->corner_to_corner);
  for (std::size_t face = 0; face < partners.size(); ++face) {
    result->tree_to_tree[face] = partners[face] / (2 * dim);
    result->tree_to_face[face] = partners[face] % (2 * dim);
  }
  return {result, has_pinches};
}

template TreeConnections<2> connect_trees<2>(const RootSummary&, MPI_Comm);
template TreeConnections<3> connect_trees<3>(const RootSummary&, MPI_Comm);

}  // namespace sumac::detail
