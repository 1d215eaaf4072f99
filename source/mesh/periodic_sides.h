#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "roots.h"

namespace sumac::detail {

struct RootMesh;

/// A root and one of its faces.
using RootFace = std::pair<std::uint32_t, int>;

/// Two boundary groups that are one periodic side.
struct PeriodicPair {
  std::string group;
  std::string partner;
  /// The translation that carries the group onto its partner.
  Point<3> shift{};
};

/// The partner of a periodic face.
struct Link {
  std::uint32_t root = 0;
  int face = 0;
  /// For each vertex of the periodic face, which vertex of `root` is its image.
  std::array<int, 4> vertices{};
  /// The position of the faces' pair in `RootMesh::periodic_pairs`.
  std::size_t pair = 0;
};

/// Finds the shift of a pair, and the image of each vertex of its group. Throws an InputError if a
/// vertex has no image.
VertexImages match_vertices(const RootMesh& mesh, PeriodicPair& pair);

/// The link of each periodic face, given the images for each of the mesh's
/// pairs. Throws an InputError if the faces of a pair do not match.
std::map<RootFace, Link> link_faces(const RootMesh& mesh, const std::vector<VertexImages>& images);

}  // namespace sumac::detail
