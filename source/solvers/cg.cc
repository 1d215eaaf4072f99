#include "sumac/solvers/cg.h"

#include <algorithm>
#include <cmath>

#include "linear_solve.h"
#include "sumac/linalg/detail/entrywise.h"

// Throughout, r is the residual, z the preconditioned residual, p the search direction, v = A p,
// and rho = r . z.

namespace sumac {
namespace {

using detail::for_each_entry;
using detail::LinearSolve;
using detail::sum_over_entries;
using detail::Sums;

/// Stops the solve unless `value` is positive and finite.
bool require_positive(detail::Progress& progress, double value, StopReason otherwise) {
  if (!std::isfinite(value))
    progress.stop(StopReason::not_finite);
  else if (value <= 0)
    progress.stop(otherwise);
  return progress.running();
}

/// The kernels of CG with a diagonal preconditioner D, which is the identity unless `scaled`.
template <class Number, bool scaled>
struct DiagonalKernels {
  Number* x;
  Number* r;
  Number* p;
  const Number* v;
  const Number* d;

  SUMAC_FUNCTION Number diagonal(std::size_t i) const { return scaled ? d[i] : Number{1}; }

  enum { pv, rr, rv, vv, rDr, rDv, vDv, n_sums };

  Sums<n_sums> products(const IndexMap& map) const {
    const DiagonalKernels k = *this;
    return sum_over_entries<n_sums>(
        {"cg products", scaled ? 16 : 8}, map, KOKKOS_LAMBDA(std::size_t i) {
          const double ri = k.r[i];
          const double vi = k.v[i];
          const double zi = k.diagonal(i) * ri;
          return Sums<n_sums>{
              {k.p[i] * vi, ri * ri, ri * vi, vi * vi, zi * ri, zi * vi, k.diagonal(i) * vi * vi}};
        });
  }

  /// x += along_p p + along_z z if `moves_x`, and then the next r and p.
  template <bool moves_x>
  void update(std::size_t count, Number alpha, Number beta, Number along_p, Number along_z) const {
    const DiagonalKernels k = *this;
    for_each_entry(
        {"cg update", (scaled ? 5 : 4) + (moves_x ? 5 : 0)}, count, KOKKOS_LAMBDA(std::size_t i) {
          const Number di = k.diagonal(i);
          const Number pi = k.p[i];
          const Number ri = k.r[i];
          const Number next = ri - alpha * k.v[i];
          if (moves_x) k.x[i] += along_p * pi + along_z * (di * ri);
          k.r[i] = next;
          k.p[i] = di * next + beta * pi;
        });
  }

  /// x += along_p p + along_z z
  void move_x(std::size_t count, Number along_p, Number along_z) const {
    const DiagonalKernels k = *this;
    for_each_entry(
        {"cg finish", 5}, count, KOKKOS_LAMBDA(std::size_t i) {
          k.x[i] += along_p * k.p[i] + along_z * (k.diagonal(i) * k.r[i]);
        });
  }
};

/// CG with two vector kernels and one reduction per iteration. Norms of the next residual
/// r - alpha v follow from products of r and v, so beta is known before that residual is. As rho is
/// summed afresh each time, the errors of this prediction do not pile up.
///
/// x is touched only every other iteration: since p = z + beta p_old, a skipped step
/// alpha p_old can be made up as `owed` (p - z), with owed = alpha / beta.
template <class Number, bool scaled>
void diagonal_cg(LinearSolve<Number>& solve) {
  using Kernels = DiagonalKernels<Number, scaled>;
  Vector<Number>& p = solve.work[0];
  Vector<Number>& v = solve.work[1];
  const Number* d = scaled ? solve.preconditioner.inverse_diagonal()->view().data() : nullptr;
  const std::size_t count = solve.map().n_owned();
  // An operator may swap the storage of its output, so the pointers are never kept.
  const auto kernels = [&] {
    return Kernels{solve.x.view().data(), solve.r.view().data(), p.view().data(), v.view().data(),
                   d};
  };
  detail::Progress& progress = solve.progress;

  solve.precondition(p, solve.r);
  double owed = 0;
  while (true) {
    solve.A.vmult(v, p);
    const auto sums = kernels().products(solve.map());
    const double rho = sums[Kernels::rDr];
    if (!require_positive(progress, sums[Kernels::pv], StopReason::indefinite_operator) ||
        !require_positive(progress, rho, StopReason::indefinite_preconditioner)) {
      if (owed != 0) kernels().move_x(count, owed, -owed);
      return;
    }
    const double alpha = rho / sums[Kernels::pv];
    const double next_rr =
        sums[Kernels::rr] - alpha * (2 * sums[Kernels::rv] - alpha * sums[Kernels::vv]);
    const double beta = 1 - alpha * (2 * sums[Kernels::rDv] - alpha * sums[Kernels::vDv]) / rho;

    // If the residual drops this steeply, cancellation has left too few digits in the prediction.
    const bool reliable = std::min(next_rr / sums[Kernels::rr], beta) > 1e-12;
    if (!reliable || !progress.advance(std::sqrt(next_rr))) {
      kernels().move_x(count, alpha + owed, -owed);
      if (!reliable) progress.advance(solve.compute_residual());
      return;
    }
    if (owed == 0 && beta > 0.1) {  // Dividing by a small beta would magnify rounding errors.
      kernels().template update<false>(count, alpha, beta, 0, 0);
      owed = alpha / beta;
    } else {
      kernels().template update<true>(count, alpha, beta, alpha + owed, -owed);
      owed = 0;
    }
  }
}

/// r -= alpha v. Returns the norm of the new r.
template <class Number>
double update_residual(const LinearSolve<Number>& solve, Number alpha, const Vector<Number>& Ap) {
  Number* r = solve.r.view().data();
  const Number* v = Ap.view().data();
  const Sums<1> squares = sum_over_entries<1>(
      {"cg residual", 4}, solve.map(), KOKKOS_LAMBDA(std::size_t i) {
        const Number next = r[i] - alpha * v[i];
        r[i] = next;
        return Sums<1>{double{next} * next};
      });
  return std::sqrt(squares[0]);
}

/// Returns z . r and z . v.
template <class Number>
Sums<2> products_with(const Vector<Number>& preconditioned, const Vector<Number>& residual,
                      const Vector<Number>& Ap) {
  const Number* z = preconditioned.view().data();
  const Number* r = residual.view().data();
  const Number* v = Ap.view().data();
  return sum_over_entries<2>(
      {"cg products", 4}, *residual.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        return Sums<2>{{double{z[i]} * r[i], double{z[i]} * v[i]}};
      });
}

/// x += alpha p, and then p = z + beta p.
template <class Number>
void update_direction(Vector<Number>& solution, Vector<Number>& direction,
                      const Vector<Number>& preconditioned, Number alpha, Number beta) {
  Number* x = solution.view().data();
  Number* p = direction.view().data();
  const Number* z = preconditioned.view().data();
  for_each_entry(
      {"cg update", 4}, solution.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        const Number old = p[i];
        const Number next = z[i] + beta * old;
        x[i] += alpha * old;
        p[i] = next;
      });
}

/// x += alpha p. Returns the norm of that step over the norm of the new x, or NaN if their squares
/// are out of range.
template <class Number>
double take_last_step(Vector<Number>& solution, Number alpha, const Vector<Number>& direction) {
  Number* x = solution.view().data();
  const Number* p = direction.view().data();
  const Sums<2> squares = sum_over_entries<2>(
      {"cg finish", 6}, *solution.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        const Number step = alpha * p[i];
        const Number next = x[i] + step;
        x[i] = next;
        return Sums<2>{{double{step} * step, double{next} * next}};
      });
  const bool are_in_range = std::isnormal(squares[0]) && std::isnormal(squares[1]);
  return are_in_range ? std::sqrt(squares[0] / squares[1]) : NAN;
}

/// Flexible CG (Polak and Ribiere). Its beta makes the new direction A-orthogonal to the last, even
/// if the preconditioner is not quite linear or symmetric.
template <class Number>
void general_cg(LinearSolve<Number>& solve) {
  Vector<Number>& p = solve.work[0];
  Vector<Number>& v = solve.work[1];
  Vector<Number>& z = solve.work[2];
  detail::Progress& progress = solve.progress;

  solve.precondition(p, solve.r);
  double rho = p.dot(solve.r);
  while (require_positive(progress, rho, StopReason::indefinite_preconditioner)) {
    solve.A.vmult(v, p);
    solve.null_modes.remove_from_residual(v);
    const double curvature = p.dot(v);
    if (!require_positive(progress, curvature, StopReason::indefinite_operator)) return;
    const double alpha = rho / curvature;
    if (!progress.advance(update_residual<Number>(solve, alpha, v))) {
      const double step = take_last_step<Number>(solve.x, alpha, p);
      if (!solve.preconditioner.is_identity()) solve.relative_last_step = step;
      return;
    }
    solve.precondition(z, solve.r);
    const Sums<2> products = products_with(z, solve.r, v);
    rho = products[0];
    update_direction<Number>(solve.x, p, z, alpha, -products[1] / curvature);
  }
}

}  // namespace

template <class Number>
void CG<Number>::improve(LinearSolve<Number>& solve) {
  const bool regular = solve.null_modes.empty();
  if (regular && solve.preconditioner.inverse_diagonal())
    diagonal_cg<Number, true>(solve);
  else if (regular && solve.preconditioner.is_identity())
    diagonal_cg<Number, false>(solve);
  else
    general_cg(solve);
}

template class CG<float>;
template class CG<double>;

}  // namespace sumac
