#pragma once

#include "sumac/base/macros.h"

namespace sumac {

/// The geometry that kernels may read.
enum UpdateFlags : unsigned {
  update_nothing = 0,  ///< Enough for the stock mass and Laplace operators.
  update_gradients = 1,
  update_JxW_values = 2,
  update_quadrature_points = 4,
  update_everything = 7
};

constexpr SUMAC_FUNCTION UpdateFlags operator|(UpdateFlags a, UpdateFlags b) {
  return static_cast<UpdateFlags>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

struct MatrixFreeOptions {
  UpdateFlags update_flags = update_everything;
  /// Launches only cells that share no DoF together, so that a GPU repeats its results bit for
  /// bit. A CPU always does.
  bool use_coloring = false;
  /// Lets straight cells store little and take shorter paths. If false, all count as curved.
  bool classify_cells = true;
  /// Works on interior cells while ghost values travel.
  bool overlap_communication = true;
  /// Lets a CPU zero each entry of a destination just before the first cell adds to it.
  bool zero_lazily = true;
};

}  // namespace sumac
