#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "cell_key.h"
#include "constraint_rows.h"
#include "root_mesh.h"

namespace sumac::detail {

/// The cells along the periodic sides that a rank owns or has as ghosts.
///
/// Every point there has one host: the coarsest cell that holds any image of it, and of those the
/// lowest. A function takes its value from the host. All ranks agree on that without talking, and
/// the one rule covers faces, edges and corners, whether or not they also hang.
class Seam {
 public:
  /// `mesh` must outlive it, and is null for a user's triangulation.
  Seam(int dim, const RootMesh* mesh) : dim_(dim), mesh_(mesh) {}

  /// Takes the cell if it touches a periodic side, and says whether it did.
  bool add(std::uint32_t root, const CellKey& key, bool is_owned);

  /// Whether the point `xi` of the `cell`th cell taken is on a periodic side and has a coarser
  /// host.
  bool hangs(std::size_t cell, const Point<3>& xi) const;

  /// Sets the rows of our own cells' nodes on periodic sides, given the nodes of all cells taken.
  void constrain(int degree, const std::vector<GlobalIndex>& cell_nodes,
                 ConstraintRows& rows) const;

 private:
  /// The level, the root, and the position among the root's cells on that level.
  using Place = std::tuple<int, std::uint32_t, std::array<std::int64_t, 3>>;
  using Location = std::pair<Place, std::array<double, 3>>;

  static int level_of(const Place& place) { return std::get<0>(place); }
  static Place parent(const Place& place);
  /// The point as each cell of its level would see it. None unless it is on a periodic side.
  std::vector<Location> images(const Place& place, const Point<3>& xi) const;
  Location host(const std::vector<Location>& images) const;

  static constexpr std::size_t refined = SIZE_MAX;

  int dim_;
  const RootMesh* mesh_;
  std::vector<Place> places_;
  std::vector<bool> is_owned_;
  /// Positions in `places_`, and `refined` for the parents of those cells.
  std::map<Place, std::size_t> cells_;
};

}  // namespace sumac::detail
