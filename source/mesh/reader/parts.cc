#include "mesh/reader/parts.h"

#include <algorithm>
#include <numeric>

#include "base/sort_unique.h"

namespace sumac::detail::reader {

std::optional<Part> PartFinder::under(const Element& element) {
  const Index* wanted = file_.nodes(element);
  const int n_wanted = element.shape().n_vertices();
  for (const Index cell : cells_at({wanted[0]})) {
    const Element& around = *topology_.cells[cell].element;
    const std::vector<Mask>& vertices = around.shape().vertices;
    Mask mask = 0;
    int n_found = 0;
    for (std::size_t v = 0; v < vertices.size(); ++v)
      if (std::count(wanted, wanted + n_wanted, file_.nodes(around)[v]) > 0) {
        mask |= vertices[v];
        ++n_found;
      }
    // The ends of a diagonal span a part with further vertices.
    const auto is_spanned = [&](Mask vertex) { return contains(mask, vertex); };
    if (n_found == n_wanted &&
        std::count_if(vertices.begin(), vertices.end(), is_spanned) == n_found)
      return Part{cell, mask};
  }
  return {};
}

std::vector<Index> PartFinder::cells_at(const std::vector<Index>& nodes) {
  if (starts_.empty()) list_cells_by_node();
  std::vector<Index> cells;
  for (const Index node : nodes)
    cells.insert(cells.end(), cells_.begin() + starts_[node], cells_.begin() + starts_[node + 1]);
  sort_unique(cells);
  return cells;
}

void PartFinder::list_cells_by_node() {
  const auto for_each_corner = [&](const auto& visit) {
    for (Index cell = 0; cell < topology_.cells.size(); ++cell) {
      const Element& element = *topology_.cells[cell].element;
      for (int v = 0; v < element.shape().n_vertices(); ++v) visit(file_.nodes(element)[v], cell);
    }
  };
  // Each list fills from its end, which leaves its entry of `starts_` at its start.
  starts_.resize(file_.points.size() + 1);
  for_each_corner([&](Index node, Index /*cell*/) { ++starts_[node]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  cells_.resize(starts_.back());
  for_each_corner([&](Index node, Index cell) { cells_[--starts_[node]] = cell; });
}

}  // namespace sumac::detail::reader
