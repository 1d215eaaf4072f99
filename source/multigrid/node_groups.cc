#include "node_groups.h"

#include <algorithm>
#include <array>
#include <map>

#include "stretching.h"

namespace sumac::detail {
namespace {

/// The node that another one falls on when the short directions of a hypercube shrink to nothing.
int collapse_in_hypercube(int dim, int degree, unsigned directions, int node) {
  for (int d = 0, stride = 1; d < dim; ++d, stride *= degree + 1)
    if ((directions >> d & 1U) != 0) node -= node / stride % (degree + 1) * stride;
  return node;
}

/// The node that another one falls on when the short edges of a simplex shrink to nothing. Their
/// ends fall on the least vertex that they reach.
int collapse_in_simplex(int dim, int degree, unsigned edges, int node) {
  std::array<int, 4> least{0, 1, 2, 3};
  for (int b = 1; b <= dim; ++b)
    for (int a = 0; a < b; ++a)
      if ((edges & simplex_edge_bit(a, b)) != 0) {
        const int kept = std::min(least[a], least[b]);
        const int dropped = std::max(least[a], least[b]);
        std::replace(least.begin(), least.end(), dropped, kept);
      }
  const LatticePoint point = lattice_point(dim, degree, node);
  LatticePoint collapsed;
  for (int vertex = 0; vertex <= dim; ++vertex) collapsed[least[vertex]] += point[vertex];
  return simplex_node(dim, collapsed);
}

}  // namespace

NodeGroups group_by_image(const std::vector<std::size_t>& images) {
  std::map<std::size_t, std::vector<int>> by_image;
  for (std::size_t node = 0; node < images.size(); ++node) by_image[images[node]].push_back(node);
  NodeGroups groups;
  groups.reserve(by_image.size());
  for (auto& entry : by_image) groups.push_back(std::move(entry.second));
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  return groups;
}

std::vector<NodeGroups> node_groups(const ReferenceCell& cell, int degree) {
  const int n_bits = cell.is_simplex() ? cell.dim * (cell.dim + 1) / 2 : cell.dim;
  const auto collapse = cell.is_simplex() ? collapse_in_simplex : collapse_in_hypercube;
  std::vector<NodeGroups> by_directions(1U << n_bits);
  for (unsigned directions = 0; directions < by_directions.size(); ++directions) {
    std::vector<std::size_t> images(cell.n_nodes(degree));
    for (std::size_t node = 0; node < images.size(); ++node)
      images[node] = collapse(cell.dim, degree, directions, node);
    by_directions[directions] = group_by_image(images);
  }
  return by_directions;
}

}  // namespace sumac::detail
