#include "seam.h"

#include <algorithm>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"
#include "tensor_grid.h"

namespace sumac::detail {

Seam::Place Seam::parent(const Place& place) {
  const auto& [level, position] = place;
  return {level - 1, {position[0] / 2, position[1] / 2, position[2] / 2}};
}

bool Seam::is_on_side(const Place& place, const Point<3>& xi) const {
  const auto& [level, position] = place;
  for (int d = 0; d < dim_; ++d)
    if (box_.periodic[d] &&
        ((position[d] == 0 && xi[d] == 0) || (position[d] + 1 == extent(level, d) && xi[d] == 1)))
      return true;
  return false;
}

bool Seam::add(std::size_t root, const CellKey& key, bool is_owned) {
  Place place{key.level, key.position(dim_)};
  for (int d = 0; d < dim_; ++d) {
    place.second[d] += static_cast<std::int64_t>(root % box_.n_cells[d]) << key.level;
    root /= box_.n_cells[d];
  }
  if (!is_on_side(place, {0, 0, 0}) && !is_on_side(place, {1, 1, 1})) return false;
  cells_[place] = places_.size();
  cells_[parent(place)] = refined;
  places_.push_back(place);
  is_owned_.push_back(is_owned);
  return true;
}

// Touching cells differ by at most one level, so the host is a neighbor or the parent of one.
Seam::Location Seam::host(const Place& place, const Point<3>& xi) const {
  const Location start{place, {xi[0], xi[1], xi[2]}};
  Location best = start;
  for (int crossed = 1; crossed < 1 << dim_; ++crossed) {
    Location image = start;
    auto& [level, position] = image.first;
    bool exists = true;
    for (int d = 0; d < dim_; ++d) {
      if ((crossed >> d & 1) == 0) continue;
      const std::int64_t n = extent(level, d);
      const std::int64_t next = position[d] + (xi[d] == 0 ? -1 : 1);
      exists =
          exists && (xi[d] == 0 || xi[d] == 1) && (box_.periodic[d] || (next >= 0 && next < n));
      position[d] = (next + n) % n;
      image.second[d] = 1 - xi[d];
    }
    if (!exists) continue;

    auto found = cells_.find(image.first);
    if (found != cells_.end() && found->second == refined) continue;
    if (found == cells_.end()) {
      for (int d = 0; d < dim_; ++d) image.second[d] = (position[d] % 2 + image.second[d]) / 2;
      image.first = parent(image.first);
      found = cells_.find(image.first);
      if (found == cells_.end() || found->second == refined)
        throw Error("p4est left out a neighbor across a periodic side of the box.");
    }
    best = std::min(best, image);
  }
  return best;
}

bool Seam::hangs(std::size_t cell, const Point<3>& xi) const {
  const Place& place = places_[cell];
  return is_on_side(place, xi) && host(place, xi).first.first < place.first;
}

void Seam::constrain(int degree, const std::vector<GlobalIndex>& cell_nodes,
                     ConstraintRows& rows) const {
  const auto nodes_1d = element_nodes(degree);
  const auto nodes = grid_points(dim_, nodes_1d);
  std::map<double, std::vector<double>> bases{};
  for (std::size_t cell = 0; cell < places_.size(); ++cell)
    for (std::size_t i = 0; is_owned_[cell] && i < nodes.size(); ++i) {
      if (!is_on_side(places_[cell], nodes[i])) continue;
      const auto [place, xi] = host(places_[cell], nodes[i]);

      ConstraintRow row;
      row.masters = {{0, 1}};
      for (int d = 0; d < dim_; ++d) {
        auto& basis = bases[xi[d]];
        if (basis.empty()) basis = lagrange_values(nodes_1d, {xi[d]});
        std::vector<ConstraintRow::Master> product;
        for (int j = 0; j <= degree; ++j)
          for (const auto& [index, weight] : row.masters)
            if (basis[j] != 0)
              product.push_back({index + j * power(degree + 1, d), weight * basis[j]});
        row.masters = std::move(product);
        if (place.first < places_[cell].first && xi[d] > 0 && xi[d] < 1) row.is_hanging = true;
      }
      const GlobalIndex* host_nodes = &cell_nodes[cells_.at(place) * nodes.size()];
      for (auto& master : row.masters) master.index = host_nodes[master.index];

      const GlobalIndex node = cell_nodes[cell * nodes.size() + i];
      if (row.masters.size() > 1 || row.masters[0].index != node) rows[node] = std::move(row);
    }
}

}  // namespace sumac::detail
