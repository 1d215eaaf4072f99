#pragma once

// Estimate, mark, adapt. All functions here are collective, and take "local values" as
// host_fields.h defines them.

#include <vector>

#include "sumac/base/detail/cell_rule.h"
#include "sumac/space/function_space.h"

namespace sumac::detail {

/// Kelly's indicator for each of our cells: the root of the sum, over the cell's inner and periodic
/// faces F, of h_F / (2 degree) times the integral of the squared jump of du/dn. h_F is the length
/// of F, or the root of its area. A discontinuous space adds degree (degree + 1) / (2 h_F) times
/// the integral of the squared jump of u. All are zero for a function that is constant up to noise.
template <int dim>
std::vector<double> kelly_indicator(const FunctionSpace<dim>& space,
                                    const std::vector<double>& local_values);

/// Marks for refinement the fewest cells whose squared indicators add up to `refine_fraction` of
/// the total, and for coarsening the most that stay within `coarsen_fraction`. Cells whose
/// indicators differ by rounding only are treated alike.
std::vector<Mark> mark_cells(MPI_Comm comm, const std::vector<double>& indicators,
                             double refine_fraction, double coarsen_fraction = 0);

struct Marking {
  std::vector<Mark> marks;
  /// Whether some rank has a cell that the indicators ask for, but that is too fine to be split.
  bool has_met_limit = false;
};

/// Marks the cells of a mesh by the same fractions. If a selected cell is too fine to be split, the
/// fractions apply to the other cells alone. A cell without neighbors, which has no jumps to
/// measure, is refined.
Marking mark_cells(const MeshState& mesh, const std::vector<double>& indicators,
                   double refine_fraction, double coarsen_fraction = 0);

/// The local values on `to` of the interpolant of a function on `from`. The spaces have the same
/// element, and their meshes are one `Mesh::adapt` apart at most. Discontinuous cells that are
/// merged get the L2 projection.
template <int dim>
std::vector<double> transfer(const FunctionSpace<dim>& from, const FunctionSpace<dim>& to,
                             const std::vector<double>& local_values);

/// Carries [cell][point of the rule][entry] to a mesh that is one `Mesh::adapt` away. Each point
/// gets the entries of the nearest old point of its cell, or of the cell's parent or children.
std::vector<double> transfer_points(const MeshState& from, const MeshState& to,
                                    const CellRule& rule, int n_entries,
                                    const std::vector<double>& numbers);

/// The space with the element and the Dirichlet conditions of `space` on another mesh.
template <int dim>
FunctionSpace<dim> same_space_on(const Mesh<dim>& mesh, const FunctionSpace<dim>& space) {
  if (space.is_discontinuous())
    return discontinuous_space(mesh, space.degree(), space.n_components());
  return {mesh, space.degree(), space.n_components(), space.dirichlet()};
}

/// The same space on the adapted mesh. Each of `functions` is replaced by its transfer.
template <int dim>
FunctionSpace<dim> adapt(const FunctionSpace<dim>& space, const std::vector<Mark>& marks,
                         std::vector<std::vector<double>>& functions) {
  Mesh<dim> mesh = space.mesh();
  mesh.adapt(marks);
  FunctionSpace<dim> adapted = same_space_on(mesh, space);
  for (auto& values : functions) values = transfer(space, adapted, values);
  return adapted;
}

}  // namespace sumac::detail
