// Lanczos' method makes vectors u whose products u . P u' vanish for the preconditioner P. With
// z = P u and beta^2 = u . z, it gives a tridiagonal matrix with the diagonal alpha, and beta
// beside it. Givens rotations keep that matrix triangular, so that x can move along one direction d
// in each iteration (Paige and Saunders).
//
// That minimizes r . P r, whereas the stopping rule asks for the l2 norm. So r itself is updated
// too. Its recurrence holds for any z, and so for a preconditioner that is not quite linear.

#include "sumac/solvers/minres.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linear_solve.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac {
namespace {

/// The dot products of A z, which `product` holds, with the last two z.
template <class Number>
detail::Sums<2> lanczos_products(const Vector<Number>& product, const Vector<Number>& present,
                                 const Vector<Number>& previous) {
  const Number* w = product.view().data();
  const Number* z = present.view().data();
  const Number* old_z = previous.view().data();
  return detail::sum_over_entries<2>(
      {"minres products", 4}, *product.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        return detail::Sums<2>{{double{w[i]} * z[i], double{w[i]} * old_z[i]}};
      });
}

/// The step of a recurrence with three terms, whose result takes the place of the oldest.
template <class Number>
struct ThreeTerms {
  const Number* input;
  const Number* present;
  Number* previous;
  Number of_input;
  Number of_present;
  Number of_previous;

  SUMAC_FUNCTION Number operator()(std::size_t i) const {
    return previous[i] = of_input * input[i] + of_present * present[i] + of_previous * previous[i];
  }
};

template <class Number>
ThreeTerms<Number> three_terms(double a, const Vector<Number>& input, double b,
                               const Vector<Number>& present, double c, Vector<Number>& previous) {
  return {input.view().data(),
          present.view().data(),
          previous.view().data(),
          Number(a),
          Number(b),
          Number(c)};
}

/// Makes the next d, and sets x += length d and r = decay r + of_u u. Returns the norm of r.
template <class Number>
double move_along(const ThreeTerms<Number>& direction, Number length, Number decay, Number of_u,
                  const Vector<Number>& lanczos_vector, detail::LinearSolve<Number>& solve) {
  Number* x = solve.x.view().data();
  Number* r = solve.r.view().data();
  const Number* u = lanczos_vector.view().data();
  const detail::Sums<1> squares = detail::sum_over_entries<1>(
      {"minres update", 12}, solve.map(), KOKKOS_LAMBDA(std::size_t i) {
        x[i] += length * direction(i);
        const Number next = decay * r[i] + of_u * u[i];
        r[i] = next;
        return detail::Sums<1>{double{next} * next};
      });
  return std::sqrt(squares[0]);
}

/// Tells an iteration that cannot succeed from one that is only slow.
class SymmetryWatch {
 public:
  /// `asymmetry` is that of the tridiagonal matrix, relative to its size, and `remainder` the share
  /// of the minimized norm that is left. Returns whether to go on.
  bool allows(double asymmetry, double remainder, detail::Progress& progress) {
    worst_asymmetry_ = std::max(worst_asymmetry_, asymmetry);
    double share = 0;
    if (++iterations_ % window == 0) share = remainder / std::exchange(last_remainder_, remainder);
    if (asymmetry > 0.05 || (worst_asymmetry_ > 1e-3 && share > 0.5))
      progress.stop(StopReason::nonsymmetric_operator);
    // The caller judges a stagnation, by the true residual.
    return progress.running() && share < 1 - 1e-6;
  }

 private:
  static constexpr int window = 100;

  int iterations_ = 0;
  double worst_asymmetry_ = 0;
  double last_remainder_ = 1;
};

}  // namespace

template <class Number>
void MINRES<Number>::improve(detail::LinearSolve<Number>& solve) {
  constexpr double precision = 10 * std::numeric_limits<Number>::epsilon();
  detail::Progress& progress = solve.progress;
  Vector<Number>& product = solve.work[0];
  Vector<Number>* u = &solve.work[1];
  Vector<Number>* old_u = &solve.work[2];
  Vector<Number>* z = &solve.work[3];
  Vector<Number>* old_z = &solve.work[4];
  Vector<Number>* d = &solve.work[5];
  Vector<Number>* old_d = &solve.work[6];
  for (Vector<Number>* vector : {old_u, old_z, d, old_d}) vector->fill(0);

  // Sets z = P u, and returns beta.
  const auto precondition = [&] {
    solve.precondition(*z, *u);
    const double square = z->dot(*u);
    if (!std::isfinite(square)) progress.stop(StopReason::not_finite);
    if (square < 0) progress.stop(StopReason::indefinite_preconditioner);
    return std::sqrt(square);
  };
  u->copy_from(solve.r);
  const double first_beta = precondition();
  if (first_beta == 0) progress.stop(StopReason::indefinite_preconditioner);

  double beta = first_beta;
  double old_beta = first_beta;
  double above = 0;  // The entry above alpha, which is beta except in the first column.
  double size = 0;   // The largest norm of a column.
  double remainder = first_beta;
  double cosine = 1;
  double sine = 0;
  double old_cosine = 1;
  double old_sine = 0;
  SymmetryWatch watch;
  while (progress.running()) {
    solve.A.vmult(product, *z);
    const detail::Sums<2> products = lanczos_products(product, *z, *old_z);
    const double alpha = products[0] / beta / beta;
    const double mirrored = products[1] / beta / old_beta;
    detail::for_each_entry(
        {"minres lanczos", 5}, solve.map().n_owned(),
        three_terms(1 / beta, product, -alpha / beta, *u, -above / old_beta, *old_u));
    std::swap(u, old_u);
    std::swap(z, old_z);
    solve.null_modes.remove_from_residual(*u);
    old_beta = std::exchange(beta, precondition());
    if (!progress.running()) return;
    size = std::max(size, std::hypot(above, alpha, beta));

    // The new column of the triangular matrix.
    const double top = old_sine * above;
    const double middle = cosine * old_cosine * above + sine * alpha;
    const double bottom = cosine * alpha - sine * old_cosine * above;
    const double pivot = std::hypot(bottom, beta);
    if (pivot <= precision * size) {
      progress.advance(progress.residual());
      return;
    }
    old_cosine = std::exchange(cosine, bottom / pivot);
    old_sine = std::exchange(sine, beta / pivot);
    const double length = cosine * remainder;
    remainder *= -sine;
    const double residual = move_along<Number>(
        three_terms(1 / old_beta / pivot, *old_z, -middle / pivot, *d, -top / pivot, *old_d),
        length, sine * sine, -length / pivot, *u, solve);
    std::swap(d, old_d);

    // A small beta magnifies the rounding errors in its vector, so it counts for less.
    const double asymmetry = std::abs(mirrored - above) / size * (above / size);
    const bool is_exhausted = beta <= precision * size;
    if (!progress.advance(residual) || is_exhausted) return;
    if (!watch.allows(asymmetry, std::abs(remainder / first_beta), progress)) return;
    above = beta;
  }
}

template class MINRES<float>;
template class MINRES<double>;

}  // namespace sumac
