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
  /// What carries the group onto its partner.
  Point<3> shift{};
};

/// The partner of a periodic face. Roots are oriented, so the two faces agree on their first
/// corner, and at most swap their axes.
struct Link {
  std::uint32_t root = 0;
  int face = 0;
  bool swaps_axes = false;
  /// The place in `RootMesh::periodic_pairs`.
  std::size_t pair = 0;

  /// Takes coordinates that run from 0 to `last`, on the face `from`, to those on this face.
  template <class Coordinates, class T>
  Coordinates carry(int from, const Coordinates& x, T last) const {
    const auto tangent = [](int of_face, int k) { return k < of_face / 2 ? k : k + 1; };
    Coordinates result{};
    result[face / 2] = face % 2 * last;
    for (int k = 0; k < 2; ++k) result[tangent(face, k)] = x[tangent(from, swaps_axes ? 1 - k : k)];
    return result;
  }
};

/// Finds the shift of a pair, and the image of each vertex of its group. Throws an InputError if
/// one has none.
VertexImages match_vertices(const RootMesh& mesh, PeriodicPair& pair);

/// The link of each periodic face, given the images for each of the mesh's
/// pairs. Throws an InputError if the faces of a pair do not match.
std::map<RootFace, Link> link_faces(const RootMesh& mesh, const std::vector<VertexImages>& images);

}  // namespace sumac::detail
