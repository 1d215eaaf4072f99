// The sizes are fitted to the peak resident memory of runs on a CPU, and rounded up.

#include "run/memory_model.h"

#include <algorithm>
#include <cmath>

#include "sumac/matrix_free/element.h"

namespace sumac::cli {
namespace {

/// Which data is stored at the quadrature points, and which kind of solver it leads to.
struct DataKinds {
  explicit DataKinds(const Problem& problem) : jacobian_changes(problem.has_convection) {
    add_cell_data(problem.equation);
    for (const MaterialInput& material : problem.materials) {
      add_cell_data(material.data);
      for (const auto& [key, formula] : material.data)
        (is_source(key) ? source_varies : coefficient_varies) = true;
    }
    for (const BoundaryInput& boundary : problem.boundaries)
      for (const auto& [key, formula] : boundary.data)
        jacobian_changes |= !formula.expression.is_affine() ||
                            (key == "coefficient" && formula.expression.uses(variable_t));
  }

  bool source_varies = false;
  bool coefficient_varies = false;
  bool reaction_is_nonlinear = false;
  bool diffusivity_uses_u = false;
  bool jacobian_changes;

 private:
  static bool is_source(const std::string& key) { return key.rfind("source", 0) == 0; }

  void add_cell_data(const Formulas& data) {
    for (const auto& [key, formula] : data) {
      const Expression& expression = formula.expression;
      const bool is_term = is_source(key) || key == "reaction";
      const bool uses_u = expression.uses(variable_u);
      const bool varies = expression.uses(variable_x) || expression.uses(variable_y) ||
                          expression.uses(variable_z) || expression.uses(variable_t);
      const bool is_nonlinear = is_term ? !expression.is_affine() : uses_u;
      const bool is_in_jacobian = !is_term || uses_u;
      source_varies |= is_term && varies;
      coefficient_varies |= is_nonlinear || (is_in_jacobian && varies);
      (is_term ? reaction_is_nonlinear : diffusivity_uses_u) |= is_nonlinear;
      jacobian_changes |= is_nonlinear || (is_in_jacobian && expression.uses(variable_t));
    }
  }
};

bool has_multigrid(const Problem& problem) {
  return problem.solver.preconditioner == SolverInput::multigrid;
}

double gmres_vectors(const Problem& problem, const DataKinds& data) {
  const SolverInput& solver = problem.solver;
  const bool is_automatic = solver.method == SolverInput::automatic;
  const bool has_gmres = solver.method == SolverInput::gmres ||
                         (is_automatic && (data.jacobian_changes || problem.has_pressure));
  if (problem.eigen || !has_gmres) return 0;
  int n_iterations = std::min(solver.restart, solver.max_iterations);
  if (!has_multigrid(problem)) return n_iterations;
  // The basis grows with the iterations, of which multigrid takes few. A user who has chosen GMRES,
  // or has raised its restart, expects more.
  const int usual_iterations = problem.has_pressure ? 40 : 15;
  if (is_automatic && solver.restart <= problem.default_restart())
    n_iterations = std::min(n_iterations, usual_iterations);
  return 2.0 * n_iterations;  // Flexible GMRES also keeps the preconditioned basis.
}

/// The number of vectors of doubles, apart from GMRES's. Multigrid's levels count as a few of them.
double other_vectors(const Problem& problem, const DataKinds& data, int n_columns) {
  constexpr double for_picture = 12;
  double count = has_multigrid(problem) ? 13 : 10;
  if (data.jacobian_changes) count += 4;
  if (problem.time) count += problem.output.filename ? 12 + for_picture : 12;
  if (problem.eigen) {
    const int wanted = problem.eigen->count;
    // The search may double its block if there is a potential.
    const bool may_widen = data.coefficient_varies && problem.equation.count("reaction") > 0;
    count += (may_widen ? 24.0 : 12.0) * (wanted + std::max(3, wanted / 5)) / n_columns + wanted;
  }
  return problem.output.filename ? std::max(count, for_picture) : count;
}

double bytes_per_point(const Problem& problem, const DataKinds& data, const MeshSize& mesh) {
  const int n_components = problem.is_vector() ? mesh.dim : 1;
  double n_doubles = 1;  // The indices of the nodes.
  if (mesh.mapping_degree > 1) n_doubles += 2 * mesh.dim * mesh.dim;
  if (data.source_varies) n_doubles += 1 + n_components + (problem.time ? mesh.dim : 0);
  if (data.coefficient_varies) n_doubles += has_multigrid(problem) ? 9.5 : 6.5;
  if (data.reaction_is_nonlinear || data.diffusivity_uses_u) n_doubles += 1 + mesh.dim;
  if (problem.has_pressure) n_doubles += 2;
  if (problem.has_convection) n_doubles += 2 * mesh.dim * (mesh.dim + 1);
  if (data.reaction_is_nonlinear) n_doubles += 5;
  if (data.diffusivity_uses_u) n_doubles += 7 + mesh.dim;
  return sizeof(double) * n_doubles;
}

template <int degree = max_simplex_degree>
int points_per_simplex(int dim, int wanted_degree) {
  if constexpr (degree > 1)
    if (wanted_degree < degree) return points_per_simplex<degree - 1>(dim, wanted_degree);
  return dim == 2 ? SimplexElement<2, degree>::n_points : SimplexElement<3, degree>::n_points;
}

double nodes_per_cell(const MeshSize& mesh, int degree) {
  double count = 1;
  for (int d = 1; d <= mesh.dim; ++d)
    count *= mesh.has_simplices ? (degree + d) / (1.0 * d) : degree + 1;
  return count;
}

/// A cell's entities, numbering and vertices grow with its corners, and multigrid adds levels.
double bytes_per_corner(const Problem& problem, const MeshSize& mesh) {
  return (has_multigrid(problem) ? 130 : 80) + (mesh.has_simplices ? 40 : 0);
}

/// The roots are stored whole, and multigrid assembles its last level on them.
double bytes_per_root_corner(const Problem& problem, const MeshSize& mesh, int n_components) {
  const int block = has_multigrid(problem) ? n_components * n_components : 0;
  return mesh.has_simplices ? 110 + 20 * block : 130 + 70 * block;
}

}  // namespace

MemoryNeeds memory_needs(const Problem& problem, const MeshSize& mesh) {
  const int dim = mesh.dim;
  const DataKinds data(problem);
  // Each column of the grid of ranks has the whole mesh.
  const int n_columns = problem.eigen ? problem.eigen->n_columns : 1;
  const double n_cells = mesh.n_cells * n_columns;
  const int n_components = problem.is_vector() ? dim : 1;
  const int simplices_per_cube = dim == 2 ? 2 : 6;
  const double n_nodes =
      n_cells / (mesh.has_simplices ? simplices_per_cube : 1) * std::pow(problem.degree, dim);
  const double pressures_per_node =
      problem.has_pressure ? std::pow(1 - 1.0 / problem.degree, dim) : 0;
  const double vector = sizeof(double) * n_nodes * (n_components + pressures_per_node);
  const double n_points = n_cells * (mesh.has_simplices ? points_per_simplex(dim, problem.degree)
                                                        : nodes_per_cell(mesh, problem.degree));
  const double curved_cell = mesh.mapping_degree > 1
                                 ? sizeof(double) * dim * nodes_per_cell(mesh, mesh.mapping_degree)
                                 : 0;

  const double n_corners = nodes_per_cell(mesh, 1);
  double per_cell = n_corners * bytes_per_corner(problem, mesh) + curved_cell;
  // Kelly's indicator lists the faces, and a locally refined mesh needs p4est.
  if (problem.adaptivity.refines_locally()) per_cell += 1000;
  const double per_root = n_corners * bytes_per_root_corner(problem, mesh, n_components);
  // On simplices, multigrid stores its transfers as sparse matrices.
  const double transfers = mesh.has_simplices && has_multigrid(problem) ? 90 * n_nodes : 0;

  MemoryNeeds needs;
  needs.on_host = per_cell * n_cells + per_root * mesh.n_roots * n_columns;
  needs.of_gmres = gmres_vectors(problem, data) * vector;
  needs.on_device = needs.of_gmres + other_vectors(problem, data, n_columns) * vector +
                    bytes_per_point(problem, data, mesh) * n_points + 2 * curved_cell * n_cells +
                    transfers;
  return needs;
}

}  // namespace sumac::cli
