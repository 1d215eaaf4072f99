#pragma once

#include "sumac/operators/operator.h"

namespace sumac::detail {

/// The arrays of `BlockFactors`, on the device.
struct DeviceBlocks {
  DeviceArray<LocalIndex> dofs;
  DeviceArray<LocalIndex> block_starts;
  DeviceArray<std::size_t> row_starts;
  DeviceArray<float> values;
  /// Work space, with an entry for each row.
  DeviceArray<float> work;
};

/// Solves with the blocks of `block_matrix`, and divides by the diagonal outside them. An error
/// that is smooth along the short edges of a stretched cell has too little energy for point Jacobi
/// to damp it, but a block solve does. All calls are collective.
class BlockJacobi {
 public:
  BlockJacobi(const Operator<float>& A, const Vector<float>& diagonal);

  void vmult(Vector<float>& dst, const Vector<float>& src) const;

  /// A random vector in which all modes have the same share, in the norm that `vmult` induces.
  void fill_noise(Vector<float>& dst) const;

 private:
  DeviceBlocks blocks_;
  /// The inverse of the diagonal, or zero for a DoF in a block.
  Vector<float> inverse_diagonal_;
  /// The ghosts of these two are the other ranks' DoFs in our blocks.
  mutable Vector<float> input_;
  mutable Vector<float> output_;
};

}  // namespace sumac::detail
