#include "saved_refinement.h"

#include <fmt/format.h>

#include "../base/exchange.h"
#include "../mesh/mesh_state.h"

namespace sumac::detail {
namespace {

constexpr const char* levels_path = "/mesh/levels";

std::vector<std::uint8_t> levels_of(const Forest& forest) {
  std::vector<std::uint8_t> levels(forest.keys.size(), forest.max_level);
  for (std::size_t cell = 0; forest.min_level < forest.max_level && cell < levels.size(); ++cell)
    levels[cell] = forest.keys[cell].level;
  return levels;
}

/// A distance along the curve, in whole trees and in a path's share of another.
struct CurveLength {
  void add(const CurveLength& other) {
    trees += other.trees + ((path + other.path) >> CellKey::path_bits);
    path = (path + other.path) & ((std::uint64_t{1} << CellKey::path_bits) - 1);
  }

  std::uint64_t trees = 0;
  std::uint64_t path = 0;
};

/// The cells that have the `levels` of the ranks in turn. Refuses any that do not fill the roots.
std::vector<CellKey> cells_with_levels(const Hdf5Reader& file, const RootSummary& roots,
                                       const std::vector<std::uint8_t>& levels) {
  MPI_Comm comm = file.communicator();
  const auto length_of = [&](int level) {
    return std::uint64_t{1} << (CellKey::path_bits - roots.dim * level);
  };
  CurveLength ours;
  for (const int level : levels) ours.add({0, length_of(level)});
  CurveLength start;
  CurveLength all;
  int rank = 0;
  for (const CurveLength& length : gather_all(comm, std::vector{ours})) {
    if (rank++ == mpi::rank(comm)) start = all;
    all.add(length);
  }

  std::vector<CellKey> keys;
  mpi::fail_together(comm, [&] {
    bool fills = all.trees == roots.n_roots && all.path == 0;
    for (const int level : levels) {
      fills = fills && start.path % length_of(level) == 0;
      keys.push_back({start.path, static_cast<std::uint32_t>(start.trees), level});
      start.add({0, length_of(level)});
    }
    if (!fills) file.refuse_damage("its cells do not fill the coarse ones");
  });
  return keys;
}

}  // namespace

void write_refinement(Hdf5Writer& file, const Forest& forest) {
  file.add_rows(levels_path, levels_of(forest));
}

RootedForest::Pointer read_refinement(const Hdf5Reader& file,
                                      const std::shared_ptr<const RootSummary>& roots) {
  MPI_Comm comm = file.communicator();
  const std::size_t n_cells = file.count_rows<std::uint8_t>(levels_path);
  check_cell_count(static_cast<double>(n_cells), comm);
  const auto levels = file.share_of_rows<std::uint8_t>(levels_path);
  const auto [least, most] = std::minmax_element(levels.begin(), levels.end());
  const double lowest = mpi::min(comm, levels.empty() ? HUGE_VAL : *least);
  const int highest = static_cast<int>(mpi::max(comm, levels.empty() ? 0 : *most));
  if (highest > deepest_level(roots->dim) || (lowest < highest && roots->cell().is_simplex()))
    file.refuse_damage("its cells have impossible levels");

  const std::vector<CellKey> keys = cells_with_levels(file, *roots, levels);
  if (lowest == highest) return make_conforming_forest(roots, comm, highest);
  auto forest = make_p4est_forest(roots, comm, keys);
  if (forest->n_global_cells != static_cast<GlobalIndex>(n_cells))
    file.refuse_damage("cells that touch differ by more than one level");
  return forest;
}

void require_same_refinement(const Hdf5Reader& file, const Forest& forest) {
  const auto n_saved = static_cast<GlobalIndex>(file.count_rows<std::uint8_t>(levels_path));
  if (n_saved != forest.n_global_cells)
    file.refuse(fmt::format("It is from another mesh. That has {} cells, and this one {}.", n_saved,
                            forest.n_global_cells));
  const bool differs =
      file.rows<std::uint8_t>(levels_path, forest.keys.size()) != levels_of(forest);
  if (mpi::max(forest.comm, differs) > 0)
    file.refuse("It is from another mesh. That is refined in other places.");
}

}  // namespace sumac::detail
