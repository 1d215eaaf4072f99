#include "sumac/solvers/chebyshev.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "chebyshev_recurrence.h"
#include "lanczos.h"
#include "sumac/base/error.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac {
namespace {

/// next = D^-1 (of_b b + of_product A current) + of_current current + of_previous previous
template <class Number>
struct ChebyshevUpdate {
  Number* next = nullptr;
  const Number* inverse_diagonal = nullptr;
  const Number* b = nullptr;
  const Number* product = nullptr;
  const Number* current = nullptr;
  const Number* previous = nullptr;
  Number of_b = 0;
  Number of_product = 0;
  Number of_current = 0;
  Number of_previous = 0;

  /// Reads only the first `n_terms` of the terms after b.
  template <int n_terms>
  void run(std::size_t count) const {
    const ChebyshevUpdate s = *this;
    detail::for_each_entry(
        {"chebyshev step", 2 + 2 * n_terms}, count, KOKKOS_LAMBDA(std::size_t i) {
          Number value = s.of_b * s.b[i];
          if (n_terms > 0) value += s.of_product * s.product[i];
          value *= s.inverse_diagonal[i];
          if (n_terms > 1) value += s.of_current * s.current[i];
          if (n_terms > 2) value += s.of_previous * s.previous[i];
          s.next[i] = value;
        });
  }

  void run_given_terms(std::size_t count) const {
    if (previous) return run<3>(count);
    if (current) return run<2>(count);
    if (product) return run<1>(count);
    run<0>(count);
  }
};

void require_above(double bound, const char* name, double value) {
  if (!std::isfinite(value) || value <= bound)
    throw InputError(
        fmt::format("Chebyshev: {} is {}, but must be greater than {}.", name, value, bound));
}

}  // namespace

template <class Number>
double detail::estimate_largest_eigenvalue(OperatorRef<Number> A, const Jacobi<Number>& jacobi,
                                           int lanczos_steps) {
  WorkVectors<Number> work;
  work.use(jacobi.inverse_diagonal().index_map());
  const Spectrum spectrum = estimate_spectrum<Number>(A, jacobi, lanczos_steps, work);
  if (spectrum.failure)
    throw SolverError(fmt::format(
        "Chebyshev cannot estimate the largest eigenvalue, as the operator {}. Check its "
        "coefficients.",
        spectrum.failure == StopReason::not_finite ? "gives NaN or infinite values"
                                                   : "is not positive definite"));
  return spectrum.largest;
}

template double detail::estimate_largest_eigenvalue(OperatorRef<float>, const Jacobi<float>&, int);

template <class Number>
Chebyshev<Number>::Chebyshev(OperatorRef<Number> A, Vector<Number> diagonal,
                             const ChebyshevOptions& options)
    : operator_(A), jacobi_(std::move(diagonal)), options_(options) {
  require_above(0, "degree", options.degree);
  require_above(1, "smoothing_range", options.smoothing_range);
  require_above(0, "safety_factor", options.safety_factor);
  require_above(0, "lanczos_steps", options.lanczos_steps);
  work_.use(jacobi_.inverse_diagonal().index_map());
  if (options.largest_eigenvalue) {
    largest_eigenvalue_ = *options.largest_eigenvalue;
    require_above(0, "largest_eigenvalue", largest_eigenvalue_);
    return;
  }
  largest_eigenvalue_ = detail::estimate_largest_eigenvalue(A, jacobi_, options.lanczos_steps);
}

// From a zero guess, x_1 is a multiple of D^-1 b. Later steps read both factors anyway, so they
// never read x_1. Each iterate overwrites one that is no longer needed, and the last lands in x.
template <class Number>
void Chebyshev<Number>::iterate(Vector<Number>& x, const Vector<Number>& b, bool from_zero) const {
  const LogEvent event("Chebyshev");
  const Number* inverse_diagonal = jacobi_.inverse_diagonal().view().data();
  const IndexMap& map = *jacobi_.inverse_diagonal().index_map();
  x.require_layout(map, "The output of Chebyshev");
  b.require_layout(map, "The input of Chebyshev");
  if (&x == &b) throw UsageError("Chebyshev: the input and the output must be different vectors.");

  detail::ChebyshevRecurrence recurrence(options_, largest_eigenvalue_);
  const double first_gain = recurrence.gain();
  const int first_read = from_zero ? 2 : 0;
  Vector<Number>* current = &x;
  Vector<Number>* previous = nullptr;

  for (int k = 0; k < options_.degree; ++k, recurrence.advance()) {
    const double momentum = recurrence.momentum();
    const double gain = recurrence.gain();
    ChebyshevUpdate<Number> step{nullptr, inverse_diagonal, b.view().data()};
    step.of_b = gain;
    if (from_zero && k == 1) step.of_b += (1 + momentum) * first_gain;
    if (from_zero && k == 2) step.of_b -= momentum * first_gain;
    if (!from_zero || k > 0) {
      operator_.vmult(work_[0], *current);
      step.product = work_[0].view().data();
      step.of_product = -gain;
    }
    if (k >= first_read) {
      step.current = current->view().data();
      step.of_current = 1 + momentum;
    }
    if (k > first_read) {
      step.previous = previous->view().data();
      step.of_previous = -momentum;
    }
    const bool keeps_x = current == &x && k >= first_read && k + 1 < options_.degree;
    previous = std::exchange(current, keeps_x ? &work_[1] : &x);
    step.next = current->view().data();
    step.run_given_terms(map.n_owned());
  }
}

template class Chebyshev<float>;
template class Chebyshev<double>;

}  // namespace sumac
