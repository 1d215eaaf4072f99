#pragma once

#include "../base/mail.h"
#include "../mesh/point_search.h"
#include "sumac/linalg/vector.h"
#include "sumac/matrix_free/detail/device_cell_nodes.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// A point in one of this rank's cells.
struct PointSite {
  LocalIndex cell;
  Point<3> xi;
  Matrix<double, 3> inverse_jacobian;
};

/// The points in this rank's cells that any rank has asked for, and the plan for returning their
/// values.
class PointSites {
 public:
  /// Collective. A point of `wanted` that has no rank evaluates to NaN.
  PointSites(const PointSearch& search, const std::vector<NearestPoint>& wanted);

  /// Collective. Returns [wanted point][component][value and gradient].
  template <class Number>
  std::vector<double> evaluate(const std::shared_ptr<const SpaceArrays>& space,
                               const Vector<Number>& u);

 private:
  /// The nodes and constraints of a space, which a GPU gets only once.
  struct DeviceSpace {
    explicit DeviceSpace(const std::shared_ptr<const SpaceArrays>& space);

    std::weak_ptr<const SpaceArrays> arrays;
    PointBasis basis;
    DeviceCellNodes cell_nodes;
    DeviceArray<const LocalIndex> constrained_nodes;
    DeviceArray<const std::size_t> row_starts;
    DeviceArray<const LocalIndex> masters;
    DeviceArray<const double> weights;
    DeviceArray<const double> offsets;
  };

  const DeviceSpace& device_space(const std::shared_ptr<const SpaceArrays>& space);
  std::vector<double> send_back(const std::vector<double>& results, int per_point) const;

  std::shared_ptr<const MeshArrays> mesh_;
  MPI_Comm comm_;
  DeviceArray<PointSite> sites_;
  /// The ranks that the sites serve, in the order of the sites, and how many each has.
  std::map<int, std::size_t> n_served_;
  /// For each rank that evaluates for this one, the places of its points among the wanted ones.
  Mail<std::size_t> places_;
  std::size_t n_wanted_;
  std::vector<DeviceSpace> spaces_;
};

}  // namespace sumac::detail
