#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "root_mesh.h"

namespace sumac::detail {

/// A point of each of two parts, at which every function on the mesh has the same value: a vertex
/// that they share, or a vertex and its periodic image. See `RootMesh::n_parts`.
struct Joint {
  std::array<std::uint32_t, 2> parts;
  /// Before any transformation of the mesh.
  std::array<Point<3>, 2> points;
  bool is_periodic;
};

/// A part that is periodic with itself has one joint for each of its periods.
std::vector<Joint> find_joints(const RootMesh& mesh);

}  // namespace sumac::detail
