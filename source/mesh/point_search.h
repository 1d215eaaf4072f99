#pragma once

#include <mpi.h>

#include <memory>

#include "cell_map.h"

namespace sumac::detail {

class MeshState;

/// The point of a mesh that is nearest to a given one.
struct NearestPoint {
  /// The rank that owns the cell, or -1 while none is known.
  int rank = -1;
  LocalIndex cell = 0;
  /// The reference coordinates in that cell.
  Point<3> xi{};
  Point<3> point{};
  double distance = HUGE_VAL;
  /// Whether the given point is in the cell, up to a millionth of the cell's size.
  bool is_inside = false;
  int material = 0;
  double cell_diameter = 0;
  Point<3> cell_center{};
};

/// Finds the cells of points, with one tree over this rank's cells and one over the ranks. Of
/// equally near cells it takes the one with the lowest key, so the ranks make no difference.
class PointSearch {
 public:
  /// Collective.
  explicit PointSearch(const MeshState& mesh);

  /// Collective. Each rank has its own points, which are finite. In 2D their last coordinate is 0.
  std::vector<NearestPoint> find(const std::vector<Point<3>>& points) const;

  const std::shared_ptr<const MeshArrays>& mesh() const { return mesh_; }
  MPI_Comm communicator() const { return comm_; }
  CellMap map_of(std::size_t cell) const { return {*mesh_, basis_, cell}; }

 private:
  /// Asks a rank for its nearest cell within `radius`, or with a radius of zero for one that holds
  /// the point.
  struct Question {
    Point<3> x;
    double radius;
    int rank;
    std::size_t point;
  };

  /// Collective. Sends the questions, and keeps in `nearest` the best answer for each point.
  void ask_ranks(const std::vector<Question>& questions, std::vector<NearestPoint>& nearest) const;
  NearestPoint find_holder(const Point<3>& x) const;
  NearestPoint find_nearest(const Point<3>& x, double radius) const;
  LocalIndex cell_of(std::size_t item) const { return order_.empty() ? item : order_[item]; }

  std::shared_ptr<const MeshArrays> mesh_;
  MPI_Comm comm_;
  int rank_;
  MappingBasis basis_;
  /// The cell for each item of `cell_tree_`. It is empty if item i is cell i.
  std::vector<std::uint32_t> order_;
  BoxTree cell_tree_;
  /// The ranks that have cells, which are the items of `rank_tree_`.
  std::vector<int> ranks_;
  BoxTree rank_tree_;
};

}  // namespace sumac::detail
