#pragma once

#include <functional>

#include "cell_polynomial.h"
#include "rooted_forest.h"
#include "sampled_cells.h"
#include "shapes.h"
#include "tensor_grid.h"

namespace sumac::detail {

inline constexpr int max_mapping_degree = CellPolynomial::max_points_1d - 1;

/// The maps that deform the roots into the mesh, and the degree at which cells interpolate them.
struct MeshMapping {
  using Map = std::function<Point<3>(const Point<3>&)>;

  /// Whether the mesh has a user's maps, which a file cannot hold.
  bool is_transformed() const { return !maps.empty() || samples; }
  bool moves_points() const { return ball || is_transformed(); }
  /// The image of a point of the roots. It is valid only if there are no `samples`.
  Point<3> operator()(Point<3> x) const {
    if (ball) x = (*ball)(x);
    for (const Map& map : maps) x = map(x);
    return x;
  }

  int degree = 1;
  std::optional<BallMap> ball = std::nullopt;
  std::vector<Map> maps = {};  ///< In the order of application, which is after `ball`.
  /// Stored geometry nodes, which replace all maps in a mesh that was loaded without them.
  std::shared_ptr<const SampledCells> samples = nullptr;
};

template <int dim>
MeshMapping::Map map_in_space(std::function<Point<dim>(const Point<dim>&)> map) {
  return [map = std::move(map)](const Point<3>& x) { return resized<3>(map(resized<dim>(x))); };
}

/// The point with the reference coordinates `xi` in one of our cells, by the exact maps and not
/// their interpolant.
Point<3> point_in_cell(const RootedForest& forest, const MeshMapping& mapping, const CellKey& cell,
                       const Point<3>& xi);

/// `point_in_cell` for each of some of our cells, whose keys ascend.
std::vector<Point<3>> points_in_cells(const RootedForest& forest, const MeshMapping& mapping,
                                      const std::vector<CellKey>& cells, const Point<3>& xi);

/// Like `points_in_cells`, but from the geometry nodes in the forest's `mesh`, for a mapping that
/// has only samples.
std::vector<Point<3>> interpolated_points(const Forest& forest, const MeshArrays& mesh,
                                          const std::vector<CellKey>& cells, const Point<3>& xi);

/// Collective. The geometry nodes of some of our cells, or of their ancestors, as
/// [cell][node][dim]. The keys of simplices must ascend.
std::vector<double> nodes_of_cells(const RootedForest& forest, const MeshMapping& mapping,
                                   const std::vector<CellKey>& cells);

/// Collective. Gives rank 0 the mapping as a function that is valid at the vertices of the roots.
MeshMapping::Map map_of_root_vertices(const RootedForest& forest, const MeshMapping& mapping);

/// Collective. Computes `MeshArrays::geometry_nodes` for our cells.
std::vector<double> geometry_nodes(const RootedForest& forest, const MeshMapping& mapping);

/// Throws an InputError, on this rank only, unless the Jacobian is positive at all geometry nodes.
void refuse_inverted_cells(const MeshArrays& mesh);

}  // namespace sumac::detail
