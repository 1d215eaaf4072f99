#pragma once

// Spaces from DoFHandlers with FE_DGQ, each with its reference.

#include <functional>

#include "support/face_reference.h"

namespace sumac::testing {

struct TurnedCubes {
  /// One of the eight ways in which two faces can meet.
  int orientation = 0;
  /// The cube, 0 or 1, that is refined once. Any other number refines none.
  int refined = -1;
  bool is_curved = true;
};

/// FE_DGQ(3) on two distributed cubes along x, which is periodic. So they meet twice, each time
/// turned.
void with_turned_cubes_from_dealii(const TurnedCubes& cubes,
                                   const std::function<void(const FaceReference<3>&)>& use);

struct UserSquare {
  int n_components = 1;
  bool is_distributed = false;
  /// Whether the square is periodic in x and y. Faces then also hang across both periodic sides.
  bool is_periodic = false;
  bool is_curved = true;
};

/// FE_DGQ(2), with four points, on a square with hanging faces.
void with_square_from_dealii(const UserSquare& square,
                             const std::function<void(const FaceReference<2>&)>& use);

/// One DoFHandler with FE_Q(2), which is zero on the boundary, and two components of FE_DGQ(1), on
/// a curved square with hanging nodes.
void with_mixed_square_from_dealii(bool is_distributed,
                                   const std::function<void(const FaceReference<2>&)>& use);

}  // namespace sumac::testing
