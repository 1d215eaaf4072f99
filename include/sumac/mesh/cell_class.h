#pragma once

#include <cstdint>

namespace sumac {

/// How much geometry a cell needs.
enum class CellClass : std::uint8_t {
  cartesian,    ///< The Jacobian is constant and diagonal.
  affine,       ///< The Jacobian is constant, as on every straight simplex.
  multilinear,  ///< The edges are straight. Kernels compute the Jacobian from the vertices.
  curved        ///< The geometry is stored at each point.
};

}  // namespace sumac
