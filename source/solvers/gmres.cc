#include "sumac/solvers/gmres.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "basis.h"
#include "linear_solve.h"
#include "sumac/base/error.h"

namespace sumac {
namespace {

double length_of(const std::vector<double>& values) {
  double length = 0;
  for (const double value : values) length = std::hypot(length, value);
  return length;
}

/// Minimizes |norm e_1 - H y| for a Hessenberg matrix H that grows by columns. Givens rotations
/// keep it triangular.
class LeastSquares {
 public:
  explicit LeastSquares(double norm) : rhs_{norm} {}

  /// Refuses a column that, up to the relative `precision`, depends on those before it.
  bool append(std::vector<double> column, double precision) {
    const std::size_t last = columns_.size();
    for (std::size_t i = 0; i < last; ++i) rotations_[i].apply(column[i], column[i + 1]);
    const double pivot = std::hypot(column[last], column[last + 1]);
    if (pivot <= precision * length_of(column)) return false;
    rotations_.push_back({column[last] / pivot, column[last + 1] / pivot});
    column[last] = pivot;
    columns_.push_back(std::move(column));
    rhs_.push_back(0);
    rotations_.back().apply(rhs_[last], rhs_[last + 1]);
    return true;
  }

  double residual() const { return std::abs(rhs_.back()); }

  std::vector<double> solution() const {
    std::vector<double> y(rhs_.begin(), rhs_.end() - 1);
    for (std::size_t j = y.size(); j-- > 0;) {
      y[j] /= columns_[j][j];
      for (std::size_t i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  struct Rotation {
    double cosine;
    double sine;

    void apply(double& a, double& b) const {
      const double first = cosine * a + sine * b;
      b = cosine * b - sine * a;
      a = first;
    }
  };

  std::vector<std::vector<double>> columns_;
  std::vector<Rotation> rotations_;
  std::vector<double> rhs_;
};

/// Makes `w` orthogonal to the basis. Returns its former components, and last its new norm.
template <class Number>
std::vector<double> orthogonalize(Vector<Number>& w, const detail::VectorList<Number>& basis) {
  std::vector<double> column = detail::subtract_projection(w, basis);
  double norm = w.l2_norm();
  if (norm < length_of(column)) {  // So much has cancelled that rounding errors matter.
    const std::vector<double> rest = detail::subtract_projection(w, basis);
    for (std::size_t i = 0; i < rest.size(); ++i) column[i] += rest[i];
    norm = w.l2_norm();
  }
  column.push_back(norm);
  return column;
}

}  // namespace

// One cycle between restarts.
template <class Number>
void GMRES<Number>::improve(detail::LinearSolve<Number>& solve) {
  if (restart < 1)
    throw InputError(fmt::format("GMRES: restart is {}, but must be at least 1.", restart));
  constexpr double precision = 10 * std::numeric_limits<Number>::epsilon();
  detail::Progress& progress = solve.progress;
  LeastSquares least_squares(progress.residual());
  detail::VectorList<Number> basis;
  detail::VectorList<Number> preconditioned;
  std::size_t n_used = 1;  // Work vector 0 holds temporary results.

  Vector<Number>* w = &solve.r;
  double norm = progress.residual();
  for (int j = 0; j < restart; ++j) {
    w->scale(1 / norm);
    basis.push_back(w);
    Vector<Number>& z = solve.work[flexible ? n_used++ : 0];
    solve.precondition(z, *w);
    preconditioned.push_back(&z);
    w = &solve.work[n_used++];
    solve.A.vmult(*w, z);
    solve.null_modes.remove_from_residual(*w);

    const std::vector<double> column = orthogonalize(*w, basis);
    norm = column.back();
    if (!std::isfinite(norm)) return progress.stop(StopReason::not_finite);
    const bool independent = least_squares.append(column, precision);
    const bool exhausted = !independent || norm <= precision * length_of(column);
    if (!progress.advance(least_squares.residual()) || exhausted) break;
  }

  const std::vector<double> weights = least_squares.solution();
  if (flexible) return detail::add_combination(solve.x, 1, weights, preconditioned);
  Vector<Number>& combination = solve.work[0];
  combination.fill(0);
  detail::add_combination(combination, 1, weights, basis);
  solve.precondition(solve.r, combination);
  solve.x.add(1, solve.r);
}

template class GMRES<float>;
template class GMRES<double>;

}  // namespace sumac
