#include "entity_groups.h"

#include <algorithm>
#include <array>
#include <map>

#include "../matrix_free/cell_order.h"
#include "../matrix_free/face_nodes.h"
#include "../mesh/signed_classes.h"
#include "../space/ghost_cells.h"

namespace sumac::detail {
namespace {

/// A cell's groups, for a face that lists the cell's nodes in the given order.
NodeGroups in_order_of_face(NodeGroups groups, const std::vector<int>& listed) {
  std::vector<int> places(listed.size());
  for (std::size_t place = 0; place < listed.size(); ++place) places[listed[place]] = place;
  for (std::vector<int>& group : groups) {
    for (int& node : group) node = places[node];
    std::sort(group.begin(), group.end());
  }
  return groups;
}

/// Whether the lines or planes of nodes in one cell continue through a face into the other.
bool groups_continue(int dim, const FacePair& pair, unsigned inner, unsigned outer) {
  const auto is_short = [](unsigned directions, int d) { return (directions >> d & 1U) != 0; };
  bool agree = !pair.hangs && is_short(inner, pair.inner_frame.face() / 2) &&
               is_short(outer, pair.outer_frame.face() / 2);
  for (int t = 0; t < dim - 1; ++t)
    agree = agree && is_short(inner, pair.inner_frame.direction(t)) ==
                         is_short(outer, pair.outer_frame.direction(t));
  return agree;
}

/// The groups among the nodes of both cells, which have the short directions `inner` and `outer`.
NodeGroups groups_of_pair(const ElementLayout& element, const std::vector<NodeGroups>& of_cells,
                          const FacePair& pair, unsigned inner, unsigned outer) {
  const int n = element.nodes_per_cell();
  SignedClasses classes(2 * n);
  const auto join = [&](int a, int b) { classes.join(a, b, /*opposite=*/false); };
  for (const std::vector<int>& group : of_cells[inner])
    for (const int node : group) join(group[0], node);
  for (const std::vector<int>& group : of_cells[outer])
    for (const int node : group) join(n + group[0], n + node);
  for (int node = 0; node < n && pair.inner == pair.outer; ++node) join(node, n + node);

  const auto on_face = [&](const FaceFrame& frame, int i) {
    const int P = element.n_nodes_1d();
    const NodeSteps steps = frame.steps(element.dim, P);
    return steps.first + i % P * steps.along[0] + i / P * steps.along[1];
  };
  if (groups_continue(element.dim, pair, inner, outer))
    for (int i = 0; i < element.nodes_per_face(); ++i)
      join(on_face(pair.inner_frame, i), n + on_face(pair.outer_frame, i));

  std::vector<std::size_t> images(2 * n);
  for (int node = 0; node < 2 * n; ++node) images[node] = classes.find(node).first;
  return group_by_image(images);
}

}  // namespace

EntityGroups::EntityGroups(const Domain<float>& domain,
                           const std::vector<std::uint8_t>& short_directions) {
  const ElementLayout element = domain.space->element();
  const std::vector<NodeGroups> of_cells = node_groups(element.cell(), element.degree);
  // The key has all that the groups of an entity depend on.
  std::map<std::array<int, 6>, LocalIndex> known;
  const auto add = [&](const std::array<int, 6>& key, const auto& make_groups) {
    const auto [entry, is_new] = known.try_emplace(key, by_kind.size());
    if (is_new) by_kind.push_back(make_groups());
    kinds.push_back(entry->second);
  };

  if (domain.kind == EntityKind::cell) {
    for (const ColorMembers& color : domain.order->colors)
      for (const LocalIndex cell : color.entities)
        add({short_directions[cell]}, [&] { return of_cells[short_directions[cell]]; });
  } else if (!domain.reaches_into_cells) {
    kinds.resize(domain.face_positions.size());
    by_kind.push_back(node_groups(element.cell().face(), element.degree)[0]);
  } else if (domain.kind == EntityKind::boundary_face) {
    const auto listed = nodes_behind_faces(element.cell(), element.degree);
    for (std::size_t face = 0; face < domain.face_positions.size(); ++face) {
      const BoundaryFace side = domain.side(face);
      const std::uint8_t directions = short_directions[side.cell];
      add({directions, side.face},
          [&] { return in_order_of_face(of_cells[directions], listed[side.face]); });
    }
  } else {
    const GhostCells ghosts(*domain.space);
    for (const LocalIndex position : domain.face_positions) {
      const FacePair& pair = domain.pairs->pairs[position];
      const std::uint8_t inner = short_directions[pair.inner];
      const std::uint8_t outer = short_directions[ghosts.local_cell(pair.outer)];
      add({inner, outer, pair.inner_frame.bits, pair.outer_frame.bits, pair.hangs,
           pair.inner == pair.outer},
          [&] { return groups_of_pair(element, of_cells, pair, inner, outer); });
    }
  }
}

}  // namespace sumac::detail
