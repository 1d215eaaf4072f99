#pragma once

#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// Computes the geometry of interior faces in kernels, from the geometry nodes of both cells.
class InteriorGeometry {
 public:
  InteriorGeometry(const MeshArrays& mesh, const FacePairs& faces);

  /// Gives a color its geometry, as far as its class and update flags ask. `pairs` has an entry for
  /// each lane of each batch.
  template <class Number>
  void add(const std::vector<FacePair>& pairs, const Rule& rule, Color<Number>& color) const;

 private:
  const MeshArrays& mesh_;
  DeviceArray<const double> own_nodes_;
  DeviceArray<const double> ghost_nodes_;
};

}  // namespace sumac::detail
