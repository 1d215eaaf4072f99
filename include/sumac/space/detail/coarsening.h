#pragma once

// The levels of a multigrid hierarchy. All functions here are collective.

#include <optional>
#include <vector>

#include "sumac/space/function_space.h"

namespace sumac::detail {

/// How the cells of a space lie in those of the next coarser one, which is on the same mesh, or has
/// the same degree on a mesh in which cells have been merged at most once. On the same mesh, all
/// arrays are empty.
struct CoarseCells {
  /// The value in `child` for a cell that was not merged.
  static constexpr std::uint8_t same_cell = 255;

  /// For each fine cell, the coarse cell around it. The cells of other ranks are numbered after our
  /// own.
  std::vector<LocalIndex> parent;
  /// For each fine cell, `same_cell` or which child it is. In a hypercube, that has a bit for each
  /// direction that is set in the upper half. See `child_vertex` for a simplex.
  std::vector<std::uint8_t> child;
  /// The global nodes of the other ranks' cells in `parent`, as [cell][node].
  std::vector<GlobalIndex> remote_nodes;
};

/// A space with the components, Dirichlet conditions and periodicity of a finer one.
template <int dim>
struct CoarseSpace {
  FunctionSpace<dim> space;
  CoarseCells cells;  ///< Where the finer space's cells lie in this space's.
};

/// The continuous functions of a discontinuous space, without Dirichlet conditions. Throws for a
/// periodic triangulation from deal.II, whose continuous spaces are the user's to constrain.
template <int dim>
CoarseSpace<dim> make_continuous(const FunctionSpace<dim>& fine);

/// The space of a lower degree on the same mesh. There is none for a space from deal.II with
/// constraints other than hanging nodes and Dirichlet conditions on whole boundary faces.
template <int dim>
std::optional<CoarseSpace<dim>> coarsen_degree(const FunctionSpace<dim>& fine, int degree);

/// The space of the same degree on the mesh in which as many cells as possible are merged once.
/// There is none if no cell is refined, if a merged cell would be inverted, or if the mesh came
/// from deal.II. The mesh keeps its coarser one, so a second hierarchy is cheaper than the first.
template <int dim>
std::optional<CoarseSpace<dim>> coarsen_mesh(const FunctionSpace<dim>& fine);

/// Turns [fine cell][n_per_cell] into [coarse cell][n_per_cell], by giving each cell the mean of
/// its children. `coarse` is `fine`, or any mesh that `coarsen_mesh` leads to from there.
template <int dim>
std::vector<double> average_onto(const Mesh<dim>& fine, const Mesh<dim>& coarse,
                                 const std::vector<double>& values, std::size_t n_per_cell);

}  // namespace sumac::detail
