#include "lanczos.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "../base/scramble.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// A symmetric tridiagonal matrix. `coupling[i]` joins rows i - 1 and i.
struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> coupling;

  /// By Sylvester's law of inertia, the number of negative pivots of the shifted matrix.
  std::size_t eigenvalues_below(double shift) const {
    std::size_t count = 0;
    double pivot = 1;
    for (std::size_t i = 0; i < diagonal.size(); ++i) {
      pivot = diagonal[i] - shift - coupling[i] * (coupling[i] / pivot);
      count += pivot < 0;
    }
    return count;
  }

  /// The eigenvalue with `index` smaller ones, by bisection.
  double eigenvalue(std::size_t index) const {
    double high = 0;
    for (std::size_t i = 0; i < diagonal.size(); ++i)
      high = std::max(high, 3 * std::max(std::abs(diagonal[i]), coupling[i]));
    double low = -high;
    for (int i = 0; i < std::numeric_limits<double>::digits; ++i) {
      const double middle = (low + high) / 2;
      (eigenvalues_below(middle) > index ? high : low) = middle;
    }
    return high;
  }
};

/// Noise that depends on the global index alone. A Jacobi preconditioner weighs it, so that
/// regions with large and small coefficients have the same share in the norm of the iteration.
template <class Number>
void fill_with_noise(Vector<Number>& vector, const Vector<Number>* inverse_diagonal) {
  Number* x = vector.view().data();
  const Number* d = inverse_diagonal ? inverse_diagonal->view().data() : nullptr;
  const std::uint64_t first = vector.index_map()->first_owned();
  for_each_entry(
      "lanczos start", vector.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        const Number noise = noise_at(first + i);
        x[i] = d ? noise / std::sqrt(std::fabs(d[i])) : noise;
      });
}

/// previous = (product - alpha r) / norm - gamma previous
template <class Number>
void recur(Vector<Number>& previous, const Vector<Number>& product, const Vector<Number>& current,
           Number alpha, Number norm, Number gamma) {
  Number* old = previous.view().data();
  const Number* w = product.view().data();
  const Number* r = current.view().data();
  const Number inverse_norm = 1 / norm;
  for_each_entry(
      {"lanczos step", 5}, previous.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        old[i] = (w[i] - alpha * r[i]) * inverse_norm - gamma * old[i];
      });
}

}  // namespace

template <class Number>
Spectrum estimate_spectrum(OperatorRef<Number> A, PreconditionerRef<Number> P, int n_steps,
                           WorkVectors<Number>& work,
                           const std::function<void(Vector<Number>&)>& fill_start) {
  const LogEvent event("Lanczos");
  Vector<Number>& r = work[0];
  Vector<Number>& previous = work[1];
  Vector<Number>& z = work[2];
  Vector<Number>& product = work[3];

  // Starting from (A P - 1) noise makes the constrained rows exactly zero.
  if (fill_start)
    fill_start(previous);
  else
    fill_with_noise(previous, P.inverse_diagonal());
  P.vmult(z, previous);
  A.vmult(r, z);
  r.add(-1, previous);
  if (r.max_norm() == 0) return {1, 1};

  // The Lanczos vectors are r / norm, in the norm that P induces.
  Tridiagonal matrix;
  const double negligible = 100 * std::numeric_limits<Number>::epsilon();
  double previous_norm = 1;
  for (int step = 0; step < n_steps; ++step) {
    P.vmult(z, r);
    const double square = z.dot(r);
    if (!std::isfinite(square)) return {0, 0, StopReason::not_finite};
    if (step == 0 && square <= 0) return {0, 0, StopReason::indefinite_preconditioner};
    const double norm = std::sqrt(std::max(square, 0.0));
    if (step > 0 && norm <= negligible * std::abs(matrix.diagonal.back())) break;
    A.vmult(product, z);
    const double alpha = product.dot(z) / square;
    if (!std::isfinite(alpha)) return {0, 0, StopReason::not_finite};
    matrix.diagonal.push_back(alpha);
    matrix.coupling.push_back(step > 0 ? norm : 0);
    recur<Number>(previous, product, r, alpha, norm, matrix.coupling.back() / previous_norm);
    r.swap(previous);
    previous_norm = norm;
  }
  const double largest = matrix.eigenvalue(matrix.diagonal.size() - 1);
  if (largest <= 0) return {0, 0, StopReason::indefinite_operator};
  return {matrix.eigenvalue(0), largest};
}

template Spectrum estimate_spectrum(OperatorRef<float>, PreconditionerRef<float>, int,
                                    WorkVectors<float>&,
                                    const std::function<void(Vector<float>&)>&);
template Spectrum estimate_spectrum(OperatorRef<double>, PreconditionerRef<double>, int,
                                    WorkVectors<double>&,
                                    const std::function<void(Vector<double>&)>&);

}  // namespace sumac::detail
