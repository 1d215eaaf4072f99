#pragma once

#include "sumac/matrix_free/point_data.h"

namespace sumac::detail {

/// The shape functions of one space at the points of a domain of cells, which may belong to another
/// space on the same mesh. Its kernels know all sizes only at run time, so they are compiled once.
/// They take the nodes as the cells have them, and know nothing of constraints or of other ranks.
class TargetBasis {
 public:
  TargetBasis(const SpaceArrays& space, const DomainPointer<double>& cells);

  // Each of these three functions adds to the local entries of `dst`.

  /// The integral of each shape function times the data, whose entries count in `units`.
  void add_moments(Vector<double>& dst, const PointData<double>& data,
                   const std::vector<double>& units) const;
  /// The mass matrix times `src`.
  void add_mass(Vector<double>& dst, const Vector<double>& src) const;
  void add_mass_diagonal(Vector<double>& dst) const;

 private:
  /// Some batches, counted through all colors.
  struct Chunk {
    std::size_t first;
    std::size_t n_batches;
  };

  /// Multiplies the first work array along each direction by a table [out][in].
  void sweep(const Chunk& chunk, const DeviceArray<double>& table, int n_in, int n_out) const;
  /// Multiplies the first work array by JxW, tests it with a table, and adds the result to `dst`.
  void integrate(const Chunk& chunk, const DeviceArray<double>& table, Vector<double>& dst) const;

  int n_components_;
  int n_nodes_;
  int n_points_;
  /// A simplex counts as one line, with all of its nodes and points.
  int n_sweeps_;
  int line_nodes_;
  int line_points_;
  /// The values as [point][node], their transpose, and the squares of that.
  DeviceArray<double> to_points_;
  DeviceArray<double> to_nodes_;
  DeviceArray<double> squares_to_nodes_;
  /// The node indices, as [batch][node][lane]. A lane without a cell has an invalid index.
  DeviceArray<LocalIndex> nodes_;
  PointData<double> weights_;
  std::vector<Chunk> chunks_;
  /// Two work arrays, as [batch of the chunk][component][node or point].
  mutable DeviceArray<Simd<double>> work_[2];
};

}  // namespace sumac::detail
