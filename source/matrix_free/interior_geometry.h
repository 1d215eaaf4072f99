#pragma once

#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// The `FacePair` of each lane of each batch in a color of interior faces. Spare lanes repeat the
/// last face.
template <class Number>
std::vector<FacePair> pairs_of_lanes(const Domain<Number>& faces, const Color<Number>& color) {
  std::vector<FacePair> pairs(color.n_batches * Simd<Number>::width);
  for (std::uint32_t i = 0; i < pairs.size(); ++i)
    pairs[i] =
        faces.pairs->pairs[faces.face_positions[color.first_cell + std::min(i, color.n_cells - 1)]];
  return pairs;
}

/// Computes the geometry of interior faces in kernels, from the geometry nodes of both cells.
class InteriorGeometry {
 public:
  InteriorGeometry(const MeshArrays& mesh, const FacePairs& faces);

  /// Gives a color its geometry, as far as its class and update flags ask. `pairs` has an entry for
  /// each lane of each batch.
  template <class Number>
  void add(const std::vector<FacePair>& pairs, const Rule& rule, Color<Number>& color) const;

  /// The points of a color of `faces` in double, whatever its update flags, as [lane of any
  /// batch][point][dim].
  template <class Number>
  DeviceArray<double> list_points(const Domain<Number>& faces, const Color<Number>& color) const;

 private:
  const MeshArrays& mesh_;
  DeviceArray<const double> own_nodes_;
  DeviceArray<const double> ghost_nodes_;
};

}  // namespace sumac::detail
