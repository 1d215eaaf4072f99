#pragma once

// The levels of a multigrid hierarchy. All functions here are collective.

#include <optional>
#include <vector>

#include "sumac/space/function_space.h"

namespace sumac::detail {

/// A space with the components, Dirichlet conditions and periodicity of a finer one.
template <int dim>
struct CoarseSpace {
  FunctionSpace<dim> space;
  CoarseCells cells;  ///< For the cells of the finer space.
};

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
