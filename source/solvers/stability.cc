#include "stability.h"

#include <algorithm>

#include "correction_gauge.h"
#include "lanczos.h"
#include "row_sizes.h"
#include "sumac/base/log.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// These step counts bring the largest eigenvalue of a mesh's operator to within about 1% and 5%.
constexpr int n_lanczos_steps = 24;
constexpr int n_power_steps = 24;

/// The Lanczos steps for a time step within 10% of the limit.
constexpr int n_fine_lanczos_steps = 120;

constexpr int steps_per_window = 16;
constexpr double alarming_growth = 4;

/// Lanczos' method, which runs last, overwrites the first four work vectors.
enum StabilityWork { work_z0, work_z1, work_f1, work_f2, work_base, work_moved, work_free_rows };

/// `scale` times dF/du, from differences of F. It takes vectors that are zero on constrained rows.
struct DifferenceQuotient {
  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    const double largest = src.max_norm();
    if (largest == 0) return dst.fill(0);
    moved.scale_and_add(0, 1 / largest, src);
    moved.scale_and_add(distance, 1, u);
    problem.residual(dst, time, moved);
    dst.scale_and_add(1 / distance, -1 / distance, base);
    dst.scale(scale * largest);
  }

  TimeProblem& problem;
  double time;
  double scale;
  const Vector<double>& u;
  /// F(time, u)
  const Vector<double>& base;
  Vector<double>& moved;
  /// The largest change of an entry of u.
  double distance = 0;
};

/// Inverts M to four digits, and gives zero on constrained rows.
struct RoughMassInverse {
  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    scale_rows(masked, src, free_rows);
    if (mass.is_diagonal) return mass.preconditioner.vmult(dst, masked);
    dst.fill(0);
    solver.solve(mass.matrix, dst, masked, mass.preconditioner).require_success();
    mass.matrix.copy_constrained(dst, masked);
  }

  TimeProblem::MassMatrix mass;
  LinearSolver<double>& solver;
  /// One on free rows, and zero on the others.
  const Vector<double>& free_rows;
  Vector<double>& masked;
};

/// Sets `free_rows` to one where M u can be other than zero.
void find_free_rows(Vector<double>& free_rows, TimeProblem& problem, Vector<double>& spare) {
  randomize(spare, 1);
  problem.mass(free_rows, spare);
  double* x = free_rows.view().data();
  for_each_entry(
      "free rows", free_rows.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { x[i] = x[i] != 0 ? 1 : 0; });
}

/// Whether the product of `J` with `z` is `product` over a longer distance, too. It is not at a
/// kink of F, or if the difference is lost in rounding.
bool is_derivative(DifferenceQuotient J, const Vector<double>& z, const Vector<double>& product,
                   Vector<double>& spare) {
  J.distance *= 8;
  J.vmult(spare, z);
  spare.add(-1, product);
  return spare.l2_norm() < 0.02 * product.l2_norm();
}

/// The factor by which M^-1 J stretches `z` in the end. It is taken over two products, since the
/// operator of a wave trades one field for another in each.
double growth_of_powers(const DifferenceQuotient& J, const RoughMassInverse& inverse,
                        Vector<double>& z, Vector<double>& spare) {
  double least = HUGE_VAL;
  for (int power = 0; power < n_power_steps; power += 2) {
    z.scale(1 / z.l2_norm());
    for (int i = 0; i < 2; ++i) {
      J.vmult(spare, z);
      inverse.vmult(z, spare);
    }
    const double growth = std::sqrt(z.l2_norm());
    if (growth == 0) return 0;
    if (power >= n_power_steps - 6) least = std::min(least, growth);
  }
  return least;
}

}  // namespace

double Stability::estimate(double time, const Vector<double>& u, double step) {
  seen_.steps_at_estimate = seen_.steps;
  seen_.has_grown = false;
  seen_.limit = HUGE_VAL;
  if (!has_limit()) return seen_.limit;

  const LogEvent event("stability limit");
  work_.use(u.index_map());
  Vector<double>& z0 = work_[work_z0];
  Vector<double>& z1 = work_[work_z1];
  Vector<double>& f1 = work_[work_f1];
  Vector<double>& f2 = work_[work_f2];
  find_free_rows(work_[work_free_rows], problem_, z0);
  problem_.residual(work_[work_base], time, u);
  const double scale = std::pow(step, reach_.order);
  DifferenceQuotient J{problem_, time, scale, u, work_[work_base], work_[work_moved]};
  const RoughMassInverse inverse{problem_.mass_matrix(), mass_solver_, work_[work_free_rows],
                                 work_[work_moved]};
  try {
    // The differences must stand out from the rounding of F, which a source may dominate.
    inverse.vmult(z0, J.base);
    const double size = std::max(u.max_norm(), 1e-3 * scale * z0.max_norm());
    J.distance = size > 1e20 * underflow_level ? 1e-6 * size : std::sqrt(underflow_level);

    // Starting from M^-1 of noise favours the small cells, where the largest eigenvalues live.
    randomize(f1, 2);
    inverse.vmult(z0, f1);
    z0.scale(1 / z0.max_norm());
    J.vmult(f1, z0);
    if (!is_derivative(J, z0, f1, f2)) {
      // In a state that has blown up, F is so large that the distance exceeds u itself.
      const double shorter = 1e-6 * u.max_norm();
      if (!(shorter > underflow_level && shorter < J.distance)) return seen_.limit;
      J.distance = shorter;
      J.vmult(f1, z0);
      if (!is_derivative(J, z0, f1, f2)) return seen_.limit;
    }
    inverse.vmult(z1, f1);
    J.vmult(f2, z1);
    const bool is_symmetric = std::abs(z0.dot(f2) / z1.dot(f1) - 1) < 0.02;
    const auto lanczos = [&](int n_steps) {
      return estimate_spectrum<double>(J, inverse, n_steps, work_).largest;
    };
    double largest = is_symmetric ? lanczos(n_lanczos_steps) : growth_of_powers(J, inverse, z1, f1);
    if (is_symmetric && largest > 0.9 * reach_.for_real) largest = lanczos(n_fine_lanczos_steps);
    const double reach = is_symmetric ? reach_.for_real : reach_.widest;
    if (largest > 0 && std::isfinite(largest))
      seen_.limit = step * std::pow(reach / largest, 1.0 / reach_.order);
  } catch (const SolverError&) {
    seen_.limit = HUGE_VAL;  // The step itself will meet the same fault, and name it.
  }
  return seen_.limit;
}

// An unstable mode makes the changes grow. One that has only begun to is caught by an estimate
// whenever the number of steps has doubled, which costs little in all.
double Stability::limit_before(const Interval& interval, const Vector<double>& u) {
  const bool is_due = seen_.steps_at_estimate < 0 || seen_.has_grown ||
                      (!problem_.is_linear &&
                       seen_.steps >= std::max<std::int64_t>(2 * seen_.steps_at_estimate, 32));
  // The caller may have changed the problem since a step was refused.
  const bool would_refuse = interval.length > seen_.limit;
  return is_due || would_refuse ? estimate(interval.begin, u, interval.length) : seen_.limit;
}

void Stability::note_step(double change) {
  ++seen_.steps;
  seen_.is_speeding_up = change > seen_.last_change;
  seen_.last_change = change;
  seen_.has_grown = seen_.calm_change > 0 && change > seen_.alarm * seen_.calm_change;
  if (seen_.has_grown || seen_.calm_change == 0) {
    // A solution that truly grows must not cost an estimate in each step.
    seen_.alarm = seen_.has_grown ? seen_.alarm * alarming_growth : alarming_growth;
    seen_.calm_change = change;
  }
  seen_.largest_in_window = std::max(seen_.largest_in_window, change);
  if (seen_.steps % steps_per_window != 0) return;
  if (seen_.steps >= seen_.steps_at_estimate + steps_per_window) seen_.alarm = alarming_growth;
  seen_.calm_change = std::min(seen_.calm_change, seen_.largest_in_window);
  seen_.largest_in_window = 0;
}

}  // namespace sumac::detail
