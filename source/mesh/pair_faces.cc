#include "pair_faces.h"

#include <cmath>

#include "../base/collectives.h"
#include "../base/mail.h"
#include "../base/sort_unique.h"
#include "cell_locator.h"
#include "sumac/base/log.h"
#include "translated_sides.h"

namespace sumac::detail {
namespace {

/// A face of a cell of any rank.
struct KeyedSide {
  CellKey cell;
  int face;

  bool operator==(const KeyedSide& other) const { return cell == other.cell && face == other.face; }
  bool operator<(const KeyedSide& other) const {
    return cell == other.cell ? face < other.face : cell < other.cell;
  }
};

std::size_t place_of(const KeyedSide& side, const std::vector<KeyedSide>& sorted) {
  return std::lower_bound(sorted.begin(), sorted.end(), side) - sorted.begin();
}

/// Reads the frame off the places of the face's corners, which are multiples of one half.
FaceFrame neighbor_frame(int dim, const InnerFace& face) {
  const FaceFrame plain{static_cast<std::uint8_t>(face.neighbor_face)};
  FaceFrame frame = plain;
  for (int t = 0; t < dim - 1; ++t) {
    const Point<3> edge = face.corners[1 << t] - face.corners[0];
    const bool is_swapped = std::abs(edge[plain.direction(t)]) < 0.25;
    const int d = plain.direction(is_swapped ? 1 - t : t);
    const double start = edge[d] < 0 ? 1 - face.corners[0][d] : face.corners[0][d];
    if (is_swapped) frame.bits |= FaceFrame::swapped;
    if (edge[d] < 0) frame.bits |= FaceFrame::reversed << t;
    if (start > 0.25) frame.bits |= FaceFrame::upper_half << t;
  }
  return frame;
}

/// Collective. Fetches the `wanted` sides, which are sorted, and lists those that others want.
void fetch_ghost_sides(const Forest& forest, const MeshArrays& mesh, const CellLocator& locator,
                       const std::vector<KeyedSide>& wanted, FacePairs& faces) {
  const auto owner = [&](const KeyedSide& side) { return locator(side.cell); };
  std::vector<KeyedSide> shared;
  faces.ghost_geometry =
      ask<double>(forest.comm, wanted, owner, [&](const KeyedSide& side, auto& answer) {
        const double* nodes = geometry_of(mesh, locator.local_cell(side.cell));
        answer.insert(answer.end(), nodes, nodes + mesh.nodes_per_cell() * mesh.dim);
        shared.push_back(side);
      }).values;
  sort_unique(shared);
  for (const auto& [key, face] : shared)
    faces.shared_sides.push_back({static_cast<LocalIndex>(locator.local_cell(key)), face});

  const GlobalIndex first_cell = sum_of_lower_ranks(forest.comm, mesh.n_cells);
  const GlobalIndex first_side = sum_of_lower_ranks(forest.comm, shared.size());
  const auto describe = [&](const KeyedSide& side, auto& answer) {
    const auto place = static_cast<GlobalIndex>(place_of(side, shared));
    const LocalIndex cell = faces.shared_sides[place].cell;
    answer.push_back({first_cell + cell, first_side + place, side.face, mesh.materials[cell]});
  };
  faces.ghost_sides = ask<FacePairs::GhostSide>(forest.comm, wanted, owner, describe).values;
}

}  // namespace

FacePairs pair_faces(const Forest& forest, const MeshArrays& mesh) {
  const LogEvent event("pair faces");
  const CellLocator locator(forest);
  const int self = mpi::rank(forest.comm);

  FacePairs faces;
  faces.pairs.reserve(mesh.n_cells * mesh.dim);
  std::vector<std::size_t> remote_pairs;
  std::vector<KeyedSide> remote_sides;
  forest.for_each_inner_face([&](const InnerFace& face) {
    const KeyedSide inner{forest.keys[face.cell], face.face};
    const KeyedSide outer{face.neighbor, face.neighbor_face};
    const bool hangs = outer.cell.level < inner.cell.level;
    if (!hangs && inner < outer) return;

    const bool is_ours = locator(outer.cell) == self;
    if (!is_ours) {
      remote_pairs.push_back(faces.pairs.size());
      remote_sides.push_back(outer);
    }
    faces.pairs.push_back({face.cell,
                           static_cast<LocalIndex>(is_ours ? locator.local_cell(outer.cell) : 0),
                           {static_cast<std::uint8_t>(face.face)},
                           neighbor_frame(mesh.dim, face),
                           hangs,
                           face.is_periodic});
  });

  std::vector<KeyedSide> wanted = remote_sides;
  sort_unique(wanted);
  for (std::size_t k = 0; k < remote_pairs.size(); ++k)
    faces.pairs[remote_pairs[k]].outer = mesh.n_cells + place_of(remote_sides[k], wanted);
  fetch_ghost_sides(forest, mesh, locator, wanted, faces);

  std::sort(faces.pairs.begin(), faces.pairs.end(), [](const FacePair& a, const FacePair& b) {
    return std::pair(a.inner, a.inner_frame.bits) < std::pair(b.inner, b.inner_frame.bits);
  });
  require_translated_sides(forest, mesh, faces);
  return faces;
}

}  // namespace sumac::detail
