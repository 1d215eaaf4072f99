#include "first_order_step.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "correction_gauge.h"

namespace sumac::detail {
namespace {

/// `work_mass` is M u at the start of the step.
enum Work { work_state, work_known, work_mass, work_first_slope };

/// BDF2 is stable while each step is less than 1 + sqrt(2) times the one before.
constexpr double max_bdf2_ratio = 2.1;

/// The root mean square of `error` over its tolerance.
double scaled_norm(const Vector<double>& error, const Vector<double>& old_state,
                   const Vector<double>& new_state, double absolute, double relative) {
  const double* e = error.view().data();
  const double* u = old_state.view().data();
  const double* v = new_state.view().data();
  const Sums<1> squares = sum_over_entries<1>(
      {"step error", 5}, *error.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        const double size = std::fabs(u[i]) > std::fabs(v[i]) ? std::fabs(u[i]) : std::fabs(v[i]);
        const double scaled = e[i] == 0 ? 0 : e[i] / (absolute + relative * size);
        return Sums<1>{scaled * scaled};
      });
  return std::sqrt(squares[0] / std::max<GlobalIndex>(error.size(), 1));
}

}  // namespace

FirstOrderStep::FirstOrderStep(TimeProblem& problem, const TimeOptions& options,
                               LinearSolver<double>* solver, TimeResult& counts)
    : problem_(problem),
      options_(options),
      tableau_(tableau_of(options.scheme, options.theta)),
      estimates_error_(options.relative_tolerance > 0 || options.absolute_tolerance > 0),
      stages_(problem, solver, options.max_newton_iterations, counts) {}

StableReach FirstOrderStep::stable_reach() const {
  const double for_real = tableau_.stable_reach(0);
  double widest = for_real;
  for (int degrees = 2; degrees <= 90 && std::isfinite(for_real); degrees += 2)
    widest = std::max(widest, tableau_.stable_reach(degrees * M_PI / 180));
  // The margin covers the errors of an estimate.
  return {1.001 * for_real, 1.001 * widest};
}

void FirstOrderStep::resume(double /*time*/, const Vector<double>& u,
                            Vector<double>* /*velocity*/) {
  work_.use(u.index_map());
  has_first_slope_ = false;  // The user may have changed F.
  has_dependent_nodes_ = has_dependent_nodes(u);
  if (options_.scale_absolute_tolerance) largest_size_ = std::max(largest_size_, u.max_norm());
  if (options_.scheme != TimeScheme::bdf2) return;
  if (!has_layout_of(old_state_, u)) {
    old_state_ = Vector<double>(u.index_map());
    last_length_.reset();
  }
  if (last_length_ && !continues_history(u)) last_length_.reset();
  checksum_.reset();
  work_[work_state].copy_from(u);
}

bool FirstOrderStep::continues_history(const Vector<double>& u) {
  if (checksum_) return *checksum_ == checksum(u);
  Vector<double>& change = work_[work_state];
  change.add(-1, u);
  return change.max_norm() == 0;
}

void FirstOrderStep::save(SolverState& state) {
  state.numbers["largest_magnitude"] = largest_size_;
  if (!has_history()) return;
  if (!checksum_) checksum_ = checksum(work_[work_state]);
  state.numbers["checksum"] = static_cast<double>(*checksum_);
  state.vectors["previous_solution"] = old_state_.clone();
}

void FirstOrderStep::restore(SavedState& state) {
  largest_size_ = state.optional_number("largest_magnitude", 0).value_or(0);
  if (options_.scheme != TimeScheme::bdf2) return;
  old_state_ = state.take_vector("previous_solution");
  if (!old_state_.index_map()) return;
  last_length_ = state.number("last_step", least_positive);
  checksum_ = state.count("checksum");
}

void FirstOrderStep::attempt(const Vector<double>& u, const Interval& interval) {
  try {
    if (has_history() && interval.length <= max_bdf2_ratio * *last_length_)
      bdf2(u, interval);
    else
      runge_kutta(u, interval);
    if (has_dependent_nodes_) stages_.complete(work_[work_state]);
    attempted_size_ = work_[work_state].max_norm();
    if (!std::isfinite(attempted_size_))
      throw SolverError("The solution has become NaN or infinite.");
  } catch (...) {
    stages_.forget_linearization();
    throw;
  }
}

double FirstOrderStep::error(const Vector<double>& u, const Interval& interval) {
  // The stages are done, so the vector for M u is free.
  Vector<double>& difference = work_[work_mass];
  Vector<double>& load = work_[work_known];
  load.fill(0);
  add_slopes(load, interval.length, tableau_.n_stages(),
             [&](std::size_t j) { return tableau_.a.back()[j] - tableau_.embedded[j]; });
  stages_.invert_mass(difference, load);
  const bool is_scaled = options_.scale_absolute_tolerance && largest_size_ > underflow_level;
  const double absolute = options_.absolute_tolerance * (is_scaled ? largest_size_ : 1);
  return scaled_norm(difference, u, work_[work_state],
                     std::max(absolute, std::numeric_limits<double>::min()),
                     options_.relative_tolerance);
}

const Vector<double>& FirstOrderStep::attempted() { return work_[work_state]; }

void FirstOrderStep::accept(Vector<double>& u, const Interval& interval) {
  if (options_.scheme == TimeScheme::bdf2) old_state_.copy_from(u);
  u.copy_from(work_[work_state]);
  last_length_ = interval.length;
  largest_size_ = std::max(largest_size_, attempted_size_);
  has_first_slope_ = estimates_error_;
  if (has_first_slope_) slope(0).swap(slope(tableau_.n_stages() - 1));
}

void FirstOrderStep::runge_kutta(const Vector<double>& u, const Interval& interval) {
  Vector<double>& state = work_[work_state];
  Vector<double>& known = work_[work_known];
  const bool is_diagonal = tableau_.is_explicit() && problem_.mass_matrix().is_diagonal;
  if (!is_diagonal) {
    problem_.mass(work_[work_mass], u);
    state.copy_from(u);
  }

  for (std::size_t i = 0; i < tableau_.n_stages(); ++i) {
    const std::vector<double>& row = tableau_.a[i];
    const double c = tableau_.c(i);
    const double time = c == 1 ? interval.end : interval.begin + c * interval.length;
    const double weight = interval.length * row[i];
    const bool needs_slope = estimates_error_ || tableau_.is_used_later(i);
    if (i == 0 && weight == 0) {
      if (needs_slope && !has_first_slope_) stages_.evaluate(slope(0), time, u);
      has_first_slope_ = needs_slope;
      continue;
    }

    if (is_diagonal)
      known.fill(0);
    else
      known.copy_from(work_[work_mass]);
    add_slopes(known, -interval.length, i, [&](std::size_t j) { return row[j]; });
    if (is_diagonal) {
      stages_.invert_mass(state, known);
      state.add(1, u);
      problem_.set_dirichlet_values(time, state);
    } else {
      stages_.solve(state, time, weight, known);
    }

    if (!needs_slope) continue;
    if (weight == 0) {
      stages_.evaluate(slope(i), time, state);
    } else {
      // F from the stage's equation does not magnify the solver's error by the stiffness.
      problem_.mass(slope(i), state);
      slope(i).scale_and_add(-1 / weight, 1 / weight, known);
    }
  }
}

// The quadratic through the last two states and the new one meets the equation at the end.
void FirstOrderStep::bdf2(const Vector<double>& u, const Interval& interval) {
  const double ratio = interval.length / *last_length_;
  const double of_old = ratio * ratio / (1 + 2 * ratio);
  Vector<double>& state = work_[work_state];
  Vector<double>& known = work_[work_known];
  // Both states are multiplied by the present M, as a capacity may have changed since the last
  // step.
  state.copy_from(u);
  state.scale_and_add(1 + of_old, -of_old, old_state_);
  problem_.mass(known, state);
  state.copy_from(u);
  stages_.solve(state, interval.end, interval.length * (1 + ratio) / (1 + 2 * ratio), known);
}

Vector<double>& FirstOrderStep::slope(std::size_t stage) { return work_[work_first_slope + stage]; }

template <class Weight>
void FirstOrderStep::add_slopes(Vector<double>& x, double factor, std::size_t count,
                                const Weight& weight) {
  weights_.clear();
  terms_.clear();
  for (std::size_t j = 0; j < count; ++j) {
    if (weight(j) == 0) continue;
    weights_.push_back(weight(j));
    terms_.push_back(&slope(j));
  }
  add_combination(x, factor, weights_, terms_);
}

}  // namespace sumac::detail
