#include "run/refinement.h"

#include <algorithm>
#include <cmath>

#include "problem/geometry.h"
#include "sumac/fields/adaptivity.h"

namespace sumac::cli {
namespace {

/// A solution without jumps may hide data that the cells are too coarse to see. On this many cells
/// it is taken to be right.
constexpr GlobalIndex n_trusted_cells = 4096;

double root_of_squares(MPI_Comm comm, const std::vector<double>& indicators) {
  double root = 0;
  for (const double indicator : indicators) root = std::hypot(root, indicator);
  const double largest = mpi::max(comm, root);
  return largest > 0 ? largest * std::sqrt(mpi::sum(comm, std::pow(root / largest, 2))) : 0;
}

/// The indicators of the lowest mode whose jumps exceed the solver's noise, which skips constants
/// and rigid motions. A multiple eigenvalue has no first mode, so all of its modes count.
template <int dim>
std::vector<double> indicators_of_modes(const Problem& problem, const FunctionSpace<dim>& space,
                                        const std::vector<Vector<double>>& modes,
                                        const std::vector<double>& eigenvalues) {
  MPI_Comm comm = space.mesh().communicator();
  const double diameter = space.mesh().bounding_box().diameter();
  // Jumps below this change an eigenvalue by no more than the solver or rounding do.
  const double noise =
      std::max(1e-7, 10 * problem.solver.tolerance) * std::pow(diameter, dim / 2.0 - 1);
  std::vector<double> sum(space.mesh().n_local_cells());
  std::optional<double> lowest;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    if (lowest && eigenvalues[i] - *lowest > 1e-6 * std::abs(*lowest)) break;
    const std::vector<double> indicators = kelly_indicator(space, modes[i]);
    if (root_of_squares(comm, indicators) <= noise * modes[i].max_norm()) continue;
    if (!lowest) lowest = eigenvalues[i];
    for (std::size_t cell = 0; cell < sum.size(); ++cell)
      sum[cell] = std::hypot(sum[cell], indicators[cell]);
  }
  return sum;
}

}  // namespace

template <int dim>
Refinement plan_refinement(const Problem& problem, const FunctionSpace<dim>& space,
                           const Solution& solution, const Results& results) {
  if (problem.adaptivity.is_uniform) return {};
  const Mesh<dim>& mesh = space.mesh();
  const std::vector<double> indicators =
      problem.eigen ? indicators_of_modes(problem, space, solution.modes, results.eigenvalues)
                    : kelly_indicator(space, solution.u.block(0));
  if (root_of_squares(mesh.communicator(), indicators) == 0) {
    if (mesh.n_cells() < n_trusted_cells)
      return {Refinement::everywhere, {}, "The gradient jumps nowhere, so all cells are refined."};
    return {Refinement::stop, {}, "Adaptivity stops here, as the gradient jumps nowhere."};
  }
  bool has_met_limit = false;
  std::vector<Mark> marks =
      mark_cells(mesh, indicators, problem.adaptivity.fraction, 0, has_met_limit);
  if (has_met_limit)
    return {Refinement::stop,
            {},
            "Adaptivity stops here, as cells with the largest errors have reached the limit of "
            "refinement."};
  return {Refinement::as_marked, std::move(marks)};
}

template Refinement plan_refinement(const Problem&, const FunctionSpace<2>&, const Solution&,
                                    const Results&);
template Refinement plan_refinement(const Problem&, const FunctionSpace<3>&, const Solution&,
                                    const Results&);

}  // namespace sumac::cli
