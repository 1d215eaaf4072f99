#pragma once

#include <deal.II/grid/tria.h>

#include <map>
#include <optional>
#include <vector>

namespace sumac::testing {

/// Finds the cell behind a face by the positions of the vertices alone. It thus shares nothing with
/// the ways in which sumac or deal.II keep track of orientations and periodic sides. The
/// triangulation must have been refined without curved manifolds.
template <int dim>
class FaceNeighbors {
 public:
  using Cell = typename dealii::Triangulation<dim>::cell_iterator;
  using Position = dealii::Point<dim>;

  /// A face of a cell, or the half or quarter of it at one corner.
  struct Patch {
    Cell cell;
    unsigned int face;
    bool is_whole;
    std::vector<Position> corners;  ///< In the reference coordinates of the cell.
  };

  /// Each of `periods` carries a periodic side onto its partner.
  FaceNeighbors(const dealii::Triangulation<dim>& triangulation,
                const std::vector<dealii::Tensor<1, dim>>& periods) {
    for (const auto& period : periods) shifts_.insert(shifts_.end(), {period, -period});
    for (const auto& cell : triangulation.active_cell_iterators())
      for (unsigned int face = 0; face < 2 * dim && !cell->is_artificial(); ++face)
        for (const Patch& patch : patches_of(cell, face))
          patches_.emplace(sort_key(center_of(patch)), patch);
  }

  /// The patch of an equal or coarser cell that covers a face, with its corners in the face's
  /// order.
  std::optional<Patch> behind(const Cell& cell, unsigned int face) const {
    return partner_of(patches_of(cell, face).front());
  }

  bool is_boundary(const Cell& cell, unsigned int face) const {
    const auto patches = patches_of(cell, face);
    return !partner_of(patches[0]) && !partner_of(patches[1]);
  }

 private:
  using Info = dealii::GeometryInfo<dim>;

  /// The whole face comes first.
  static std::vector<Patch> patches_of(const Cell& cell, unsigned int face) {
    std::vector<Position> corners;
    for (unsigned int v = 0; v < Info::vertices_per_face; ++v)
      corners.push_back(Info::unit_cell_vertex(Info::face_to_cell_vertices(face, v)));
    std::vector<Patch> patches{{cell, face, true, corners}};
    for (const Position& kept : corners) {
      patches.push_back({cell, face, false, corners});
      for (Position& corner : patches.back().corners) corner = (corner + kept) / 2;
    }
    return patches;
  }

  static Position position_of(const Cell& cell, const Position& xi) {
    Position x;
    for (const auto v : cell->vertex_indices())
      x += Info::d_linear_shape_function(xi, v) * cell->vertex(v);
    return x;
  }

  static Position center_of(const Patch& patch) {
    return position_of(patch.cell, (patch.corners.front() + patch.corners.back()) / 2);
  }

  /// A projection that keeps the points of a regular grid apart.
  static double sort_key(const Position& x) { return 0.31 * x[0] + 0.173 * x[1] + x[dim - 1] / 7; }

  std::optional<Patch> partner_of(const Patch& patch) const {
    const double tolerance = 1e-8 * patch.cell->diameter();
    for (const auto& shift : shifts_) {
      const Position center = center_of(patch) + shift;
      const auto end = patches_.upper_bound(sort_key(center) + tolerance);
      for (auto entry = patches_.lower_bound(sort_key(center) - tolerance); entry != end; ++entry) {
        const Patch& other = entry->second;
        const bool is_itself = other.cell == patch.cell && other.face == patch.face;
        if (is_itself || center.distance(center_of(other)) > tolerance) continue;
        Patch sorted = other;
        sorted.corners.clear();
        for (const Position& corner : patch.corners)
          for (const Position& xi : other.corners)
            if (position_of(other.cell, xi).distance(position_of(patch.cell, corner) + shift) <
                tolerance)
              sorted.corners.push_back(xi);
        if (sorted.corners.size() == patch.corners.size()) return sorted;
      }
    }
    return {};
  }

  std::vector<dealii::Tensor<1, dim>> shifts_{dealii::Tensor<1, dim>()};
  std::multimap<double, Patch> patches_;
};

}  // namespace sumac::testing
