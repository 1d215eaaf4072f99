#include "mass_check.h"

#include <cmath>

#include "row_sizes.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// The tolerance is relative to the size of a row, and lets an operator run in single precision.
constexpr double mass_tolerance = 1e-4;

/// A lumped matrix has the sums of the rows, up to its own quadrature.
constexpr double lumping_tolerance = 1e-2;

/// Zeroes the entries of `noise` on constrained rows: there a matrix acted as the identity, and
/// `mass` did so too or gave zero.
void zero_constrained_rows(Vector<double>& noise, const Vector<double>& by_mass,
                           const Vector<double>& by_matrix) {
  double* x = noise.view().data();
  const double* m = by_mass.view().data();
  const double* a = by_matrix.view().data();
  for_each_entry(
      "zero constrained rows", noise.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        if ((m[i] == 0 || m[i] == x[i]) && a[i] == x[i]) x[i] = 0;
      });
}

/// A random vector that is zero on constrained rows, and room for its products.
struct MassProbe {
  MassProbe(TimeProblem& problem, OperatorRef<double> matrix, const Vector<double>& u)
      : x(u.index_map()), by_mass(u.index_map()), by_matrix(u.index_map()), spare(u.index_map()) {
    // The offsets of constraints make `mass` affine, and must not drown the probe.
    problem.mass(spare, x);
    size = spare.max_norm() > 0 ? std::fmax(u.max_norm(), 1) : 1;
    randomize(x, 4);
    x.scale(size);
    problem.mass(by_mass, x);
    matrix.vmult(by_matrix, x);
    zero_constrained_rows(x, by_mass, by_matrix);
    problem.mass(by_mass, x);
    by_mass.add(-1, spare);
  }

  /// Throws unless `by_matrix`, which holds a difference now, is negligible.
  void require_agreement() const {
    const double difference = by_matrix.max_norm() / size;
    // The step itself will meet a number that is not finite, and name the fault.
    if (difference > mass_tolerance && std::isfinite(difference))
      throw UsageError(
          "TimeStepper: the problem's mass() and mass_matrix() have different mass matrices. To "
          "multiply the time derivative by a coefficient, give TransientProblem the term "
          "capacity(c). For "
          "any other M, override mass(), mass_matrix() and linearize() together.");
  }

  double size = 1;
  Vector<double> x;
  Vector<double> by_mass;
  Vector<double> by_matrix;
  Vector<double> spare;
};

bool has_row_sums(TimeProblem& problem, const TimeProblem::MassMatrix& diagonal,
                  const Vector<double>& u) {
  Vector<double> ratios(u.index_map());
  Vector<double> sums(u.index_map());
  ratios.fill(1);
  problem.mass(sums, ratios);
  diagonal.preconditioner.vmult(ratios, sums);
  double* ratio = ratios.view().data();
  for_each_entry(
      "lumping errors", ratios.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        if (ratio[i] != 0) ratio[i] -= 1;
      });
  return ratios.max_norm() <= lumping_tolerance;
}

}  // namespace

void check_mass_matrix(TimeProblem& problem, const Vector<double>& u, bool allows_lumping) {
  const LogEvent event("mass check");
  const TimeProblem::MassMatrix mass = problem.mass_matrix();
  if (allows_lumping && mass.is_diagonal && has_row_sums(problem, mass, u)) return;
  MassProbe probe(problem, mass.matrix, u);
  if (mass.is_diagonal) {
    mass.preconditioner.vmult(probe.by_matrix, probe.by_mass);
    probe.by_matrix.add(-1, probe.x);
  } else {
    mass.matrix.vmult(probe.by_matrix, probe.x);
    probe.by_matrix.add(-1, probe.by_mass);
    measure_rows(probe.spare, mass.matrix, probe.x, probe.by_mass);
    scale_rows(probe.by_matrix, probe.by_matrix, probe.spare);
  }
  probe.require_agreement();
}

}  // namespace sumac::detail
