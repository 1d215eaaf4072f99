#include "mesh/inp/ties.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/sort_unique.h"

namespace sumac::detail::reader::inp {

namespace {

[[noreturn]] void refuse_tie(const Model& model, const Tie& tie) {
  model.deck.fail(tie.line,
                  "These tied surfaces do not match, face for face, over the whole of either one. "
                  "Give them the same mesh, or merge the parts into one and mesh that.");
}

/// Nodes that are closer than a hundredth of the shortest edge count as one.
double tie_tolerance(const Model& model) {
  double shortest = HUGE_VAL;
  for (const Element& element : model.elements) {
    const ElementShape& shape = element.shape();
    const Index* nodes = model.nodes(element);
    for (int v = 0; shape.dim >= 2 && v < shape.n_vertices(); ++v)
      for (int d = 0; d < shape.dim; ++d)
        shortest = std::min(
            shortest, norm(model.points[nodes[v]] - model.points[nodes[shape.neighbors[v][d]]]));
  }
  return shortest / 100;
}

std::vector<Index> tied_nodes(const Model& model, const Tie& tie, int side) {
  const Surface& surface = *tie.surfaces[side];
  model.deck.count_bytes(64.0 * surface.sides.size() + 16.0 * surface.nodes.size(), tie.line);
  std::vector<Index> nodes = surface.nodes;
  for (const auto [index, part] : surface.sides) {
    const Element& element = model.elements[index];
    for (const Index node :
         nodes_on(model, element, part == Surface::free_faces ? element.shape().whole() : part))
      nodes.push_back(node);
  }
  sort_unique(nodes);
  if (nodes.empty() || surface.is_skipped || surface.has_unknown_sides) refuse_tie(model, tie);
  return nodes;
}

/// The pairs of nodes, one from each surface, that are at one place.
std::vector<std::pair<Index, Index>> match_nodes(const Model& model, const Tie& tie,
                                                 double tolerance) {
  // Few nodes of a mesh have the same height along a skew direction.
  const Point<3> skew{0.4243, 0.5477, 0.7211};
  const auto height = [&](Index node) { return dot(model.points[node], skew); };
  const std::vector<Index> first = tied_nodes(model, tie, 0);
  std::vector<Index> second = tied_nodes(model, tie, 1);
  std::sort(second.begin(), second.end(), [&](Index a, Index b) { return height(a) < height(b); });

  std::vector<std::pair<Index, Index>> pairs;
  for (const Index node : first) {
    auto other = std::partition_point(second.begin(), second.end(), [&](Index candidate) {
      return height(candidate) < height(node) - tolerance;
    });
    for (; other != second.end() && height(*other) <= height(node) + tolerance; ++other) {
      model.deck.count_bytes(sizeof(Index), tie.line);
      if (norm(model.points[*other] - model.points[node]) <= tolerance)
        pairs.emplace_back(node, *other);
    }
  }
  if (pairs.size() < std::min(first.size(), second.size())) refuse_tie(model, tie);
  return pairs;
}

}  // namespace

void merge_tied_nodes(Model& model) {
  if (model.ties.empty()) return;
  // More than two instances may meet at a node, so the merged nodes form trees.
  std::vector<Index> parents(model.points.size());
  std::iota(parents.begin(), parents.end(), 0);
  const double tolerance = tie_tolerance(model);
  for (const Tie& tie : model.ties)
    for (const auto& [secondary, main] : match_nodes(model, tie, tolerance)) {
      const Index root = find_root(parents, main);
      parents[find_root(parents, secondary)] = root;
    }

  const auto merge = [&](std::vector<Index>& nodes) {
    for (Index& node : nodes) node = find_root(parents, node);
  };
  merge(model.connectivity);
  for (Scope* scope : model.scopes()) {
    for (Set& set : scope->nodes.sets.all) merge(set.members);
    for (Surface& surface : scope->surfaces.all) merge(surface.nodes);
  }
}

void check_ties(const Model& model, const FaceFinder& finder) {
  for (const Tie& tie : model.ties)
    if (!finder.of_surface(*tie.surfaces[0]).faces.empty() &&
        !finder.of_surface(*tie.surfaces[1]).faces.empty())
      refuse_tie(model, tie);
}

}  // namespace sumac::detail::reader::inp
