#include "seam.h"

#include <algorithm>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"
#include "tensor_grid.h"

namespace sumac::detail {

Seam::Place Seam::parent(const Place& place) {
  const auto& [level, root, position] = place;
  return {level - 1, root, {position[0] / 2, position[1] / 2, position[2] / 2}};
}

// It walks from cell to cell, through the faces that hold the point.
std::vector<Seam::Location> Seam::images(const Place& place, const Point<3>& xi) const {
  const std::int64_t last = (std::int64_t{1} << level_of(place)) - 1;
  bool is_on_side = false;
  std::vector<Location> found{{place, {xi[0], xi[1], xi[2]}}};
  for (std::size_t i = 0; i < found.size(); ++i)
    for (int face = 0; face < 2 * dim_; ++face) {
      Location next = found[i];
      auto& [level, root, position] = next.first;
      const int d = face / 2;
      const int side = face % 2;
      if (next.second[d] != side) continue;
      if (position[d] != side * last) {
        position[d] += 2 * side - 1;
        next.second[d] = 1 - side;
      } else if (const auto behind = mesh_->links.find({root, face});
                 behind != mesh_->links.end()) {
        const Link& link = behind->second;
        next = {{level, link.root, link.carry(face, position, last)},
                link.carry(face, next.second, 1.0)};
        is_on_side = is_on_side || link.is_periodic;
      }
      if (std::find(found.begin(), found.end(), next) == found.end()) found.push_back(next);
    }
  if (!is_on_side) found.clear();
  return found;
}

bool Seam::add(std::uint32_t root, const CellKey& key, bool is_owned) {
  if (!mesh_ || mesh_->links.empty()) return false;
  const auto position = key.position(dim_);
  const auto is_outermost = [&](std::int64_t i) { return i == 0 || (i + 1) >> key.level == 1; };
  if (std::none_of(position.begin(), position.begin() + dim_, is_outermost)) return false;

  const Place place{key.level, root, position};
  const auto corners = grid_points(dim_, {0, 1});
  const auto is_on_side = [&](const Point<3>& xi) { return !images(place, xi).empty(); };
  if (std::none_of(corners.begin(), corners.end(), is_on_side)) return false;
  cells_[place] = places_.size();
  cells_[parent(place)] = refined;
  places_.push_back(place);
  is_owned_.push_back(is_owned);
  return true;
}

// Touching cells differ by at most one level, so the host is a neighbor or the parent of one.
Seam::Location Seam::host(const std::vector<Location>& images) const {
  Location best = images.front();
  for (Location image : images) {
    auto found = cells_.find(image.first);
    if (found != cells_.end() && found->second == refined) continue;
    if (found == cells_.end()) {
      const auto& position = std::get<2>(image.first);
      for (int d = 0; d < dim_; ++d) image.second[d] = (position[d] % 2 + image.second[d]) / 2;
      image.first = parent(image.first);
      found = cells_.find(image.first);
      if (found == cells_.end() || found->second == refined)
        throw Error("p4est left out a neighbor across a periodic side.");
    }
    best = std::min(best, image);
  }
  return best;
}

bool Seam::hangs(std::size_t cell, const Point<3>& xi) const {
  const auto all = images(places_[cell], xi);
  return !all.empty() && level_of(host(all).first) < level_of(places_[cell]);
}

void Seam::constrain(int degree, const std::vector<GlobalIndex>& cell_nodes,
                     ConstraintRows& rows) const {
  const auto nodes_1d = element_nodes(degree);
  const auto nodes = grid_points(dim_, nodes_1d);
  std::map<double, std::vector<double>> bases{};
  for (std::size_t cell = 0; cell < places_.size(); ++cell)
    for (std::size_t i = 0; is_owned_[cell] && i < nodes.size(); ++i) {
      const auto all = images(places_[cell], nodes[i]);
      if (all.empty()) continue;
      const auto [place, xi] = host(all);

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
        if (level_of(place) < level_of(places_[cell]) && xi[d] > 0 && xi[d] < 1)
          row.is_hanging = true;
      }
      const GlobalIndex* host_nodes = &cell_nodes[cells_.at(place) * nodes.size()];
      for (auto& master : row.masters) master.index = host_nodes[master.index];

      const GlobalIndex node = cell_nodes[cell * nodes.size() + i];
      if (row.masters.size() > 1 || row.masters[0].index != node) rows[node] = std::move(row);
    }
}

}  // namespace sumac::detail
