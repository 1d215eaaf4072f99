#include "coarse_solver.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "matrix_on_host.h"
#include "plain_aggregation.h"
#include "sumac/fields/detail/nodes.h"

namespace sumac::detail {
namespace {

/// The constant of each component and, if the field could be a displacement, the rotations. These
/// do no harm to other vector fields. All are zero on constrained rows.
std::vector<std::vector<double>> rigid_body_modes(const Domain<float>& domain) {
  const SpaceArrays& space = *domain.space;
  Vector<float> ones(space.index_map);
  ones.fill(1);
  domain.constraints->fill_constrained(ones, 0);
  const std::vector<float> is_free = ones.copy_to_host();
  const std::size_t n = space.n_components;

  std::vector<std::vector<double>> modes(n, std::vector<double>(is_free.size()));
  for (std::size_t dof = 0; dof < is_free.size(); ++dof) modes[dof % n][dof] = is_free[dof];
  if (space.n_components != space.mesh->dim) return modes;

  // About a distant origin, a rotation would differ too little from a translation.
  const std::vector<double> x = download(OwnedNodes(space).coordinates());
  std::vector<double> center(n);
  for (std::size_t dof = 0; dof < x.size(); ++dof) center[dof % n] += x[dof] * n / ones.size();
  mpi::sum(domain.communicator(), center.data(), n);
  for (std::size_t a = 0; a < n; ++a)
    for (std::size_t b = a + 1; b < n; ++b) {
      std::vector<double>& rotation = modes.emplace_back(is_free.size());
      for (std::size_t first = 0; first < is_free.size(); first += n) {
        rotation[first + a] = is_free[first + a] * (center[b] - x[first + b]);
        rotation[first + b] = is_free[first + b] * (x[first + a] - center[a]);
      }
    }
  return modes;
}

/// Whether the assembled matrix is faster to apply than the kernel. Some 24 linear tetrahedra meet
/// at a vertex, whose row has only 15 entries. With several components, the matrix grows faster
/// than the kernel's work.
bool matrix_beats_kernel(const ElementLayout& element) {
  return element.cell().is_simplex() && element.degree == 1 && element.n_components == 1;
}

/// On hypercubes GAMG makes the first level too, which takes the host several times as long.
std::vector<AggregatedLevel> algebraic_levels(const Domain<float>& domain,
                                              const SparseMatrix<double>& matrix,
                                              GlobalIndex last_size) {
  const IndexMap& map = *domain.space->index_map;
  const int n = domain.space->n_components;
  if (domain.space->mesh->cell().is_simplex())
    return aggregate(aggregate_on_device(matrix, map, n, rigid_body_modes(domain)), last_size);
  return aggregate(MatrixOnHost(map, matrix).share(), n, rigid_body_modes(domain), last_size);
}

}  // namespace

void CoarseSolver::set_up(const Level& level, const ChebyshevOptions& smoothing,
                          bool smooths_blocks) {
  const LogEvent event("coarse set-up");
  direct_.reset();
  algebraic_.reset();
  const Operator<float>& A = level.A;
  const Domain<float>& domain = A.terms().front()->domain();
  std::vector<AggregatedLevel> levels;
  std::unique_ptr<Smoother> smoother;
  {
    // The shift makes a singular matrix regular. It is far below the other eigenvalues, yet large
    // enough that the trace of the null space which a projection in float leaves cannot swamp the
    // solution.
    const double shift = null_space_.empty() ? 0 : 1e-9;
    const LevelInDouble& in_double = level.in_double;
    const SparseMatrix<double> matrix =
        in_double.is_used() ? checked_matrix(in_double.unrounded(), shift, in_double.factor)
                            : checked_matrix(A, shift);
    const IndexMap& map = *A.index_map();
    // Aggregating a few nodes would leave nothing but their rigid-body modes.
    const GlobalIndex last_size = std::clamp<GlobalIndex>(limits_.dofs, 50, small_enough);
    const bool is_large = map.n_global() > std::max(limits_.dofs, last_size);
    if (is_large && map.n_global() <= limits_.cheap_dofs)
      factorize_if_cheap(MatrixOnHost(map, matrix).share());
    if (is_large && !direct_) levels = algebraic_levels(domain, matrix, last_size);
    if (levels.empty() && !direct_) direct_.emplace(MatrixOnHost(map, matrix).share());
    // Rescaling a matrix from double also scales its constrained rows, which would mislead Lanczos.
    if (!direct_ && !smooths_blocks && !in_double.is_used() &&
        matrix_beats_kernel(domain.space->element()))
      smoother = std::make_unique<Smoother>(A, rounded_to_float(matrix), A.diagonal(), smoothing);
  }
  if (!direct_ && !smoother)
    smoother = std::make_unique<Smoother>(A, A.diagonal(), smoothing, smooths_blocks);
  const int nullity =
      direct_ ? direct_->nullity()
              : algebraic_.emplace(std::move(smoother), std::move(levels), smoothing).nullity();
  if (nullity == 0 || !null_space_.empty()) return;
  // A Newton solve sets up many times, and one warning is enough.
  if (std::exchange(warn_if_singular_, false) && mpi::rank(domain.communicator()) == 0)
    fmt::print(stderr,
               "Warning: The operator is singular on the last multigrid level, to within 1e-12. "
               "Hold each part of the domain by a boundary condition, or declare the null space in "
               "MultigridOptions.\n");
}

void CoarseSolver::factorize_if_cheap(const MatrixShare& matrix) {
  FactorizationOptions options;
  options.review = [&](double flops, double /*bytes*/) {
    if (flops > limits_.cheap_flops) throw SolverError("The factorization would take too long.");
  };
  try {
    direct_.emplace(matrix, options);
  } catch (const SolverError&) {
    limits_.cheap_dofs = 0;  // An update keeps the pattern, and so the cost.
  }
}

void CoarseSolver::solve(Vector<float>& x, Vector<float>& defect) {
  const LogEvent event("coarse solve");
  null_space_.project_out(defect);
  if (direct_) {
    defect.scale(-1);
    direct_->solve(x, defect);
  } else {
    algebraic_->solve(x, defect);
  }
  null_space_.project_out(x);
}

}  // namespace sumac::detail
