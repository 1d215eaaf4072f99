#include "sumac/problems/low_storage_runge_kutta.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "../solvers/row_sizes.h"

namespace sumac {
namespace {

/// In Williamson's form, stage i sets s = a s + F(t + c dt, u), and then u -= b dt M^-1 s.
struct LowStorageStage {
  double a;
  double b;
  double c;
};

/// From M. H. Carpenter and C. A. Kennedy, "Fourth-order 2N-storage Runge-Kutta schemes", NASA
/// TM-109112, 1994.
constexpr int n_low_storage_stages = 5;
constexpr LowStorageStage low_storage_stages[n_low_storage_stages] = {
    {0, 1432997174477. / 9575080441755, 0},
    {-567301805773. / 1357537059087, 5161836677717. / 13612068292357,
     1432997174477. / 9575080441755},
    {-2404267990393. / 2016746695238, 1720146321549. / 2090206949498,
     2526269341429. / 6820363962896},
    {-3550918686646. / 2091501179385, 3134564353537. / 4481467310338,
     2006345519317. / 3224310063776},
    {-1275806237668. / 842570457699, 2277821191437. / 14882151754819,
     2802321613138. / 2924317926251}};

/// The scheme is stable for |lambda dt| up to 3.17 in the whole left half plane, and up to 4.65 on
/// the real axis. The margin is for an estimate of lambda that is too small.
constexpr double low_storage_reach = 2.9;

void require_finite_time(double time) {
  if (!std::isfinite(time))
    throw InputError(fmt::format("LowStorageRungeKutta: time is {}, but must be finite.", time));
}

}  // namespace

template <class Number>
void LowStorageRungeKutta<Number>::step(Vector<Number>& u, double time, double dt) {
  require_finite_time(time);
  if (!(dt > 0 && std::isfinite(dt)))
    throw InputError(
        fmt::format("LowStorageRungeKutta: dt is {}, but must be positive and finite.", dt));
  u.require_layout(*residual_.index_map(), "The state u");

  const LogEvent event("time step");
  for (int i = 0; i < n_low_storage_stages; ++i) {
    const LowStorageStage& stage = low_storage_stages[i];
    {
      const LogEvent residual_event("time residual");
      if (i == 0)
        residual_.evaluate(sum_, u, time);
      else
        residual_.add_to(sum_, u, time + stage.c * dt);
    }
    // The pass that reads the sum also scales it for the next stage.
    const double next_a = i + 1 < n_low_storage_stages ? low_storage_stages[i + 1].a : 1;
    inverse_mass_.add_and_scale(u, -stage.b * dt, sum_, next_a);
  }
  if (!std::isfinite(u.max_norm()))
    throw SolverError(fmt::format(
        "LowStorageRungeKutta: u is not finite after a step of {:.3g} from t = {}. Either the "
        "steps "
        "are unstable, or F is not finite at this state. Take shorter steps; stable_step() "
        "estimates their length.",
        dt, time));
}

// The power method, with differences of F in the place of dF/du.
template <class Number>
double LowStorageRungeKutta<Number>::stable_step(const Vector<Number>& u, double time) {
  require_finite_time(time);
  u.require_layout(*residual_.index_map(), "The state u");
  const LogEvent event("stability limit");
  const auto require_finite = [](double size) {
    if (std::isfinite(size)) return size;
    throw SolverError("LowStorageRungeKutta: u or F is not finite, so no step can be estimated.");
  };
  const double size_of_u = require_finite(u.max_norm());
  Vector<Number> base(u.index_map());
  Vector<Number> direction(u.index_map());
  Vector<Number> nearby(u.index_map());
  residual_.evaluate(base, u, time);
  inverse_mass_.vmult(direction, base);
  const double rate = require_finite(direction.max_norm());
  detail::randomize(direction, 1);

  // Waves trade one field for another in each product, so an even number of those is averaged.
  constexpr int n_products = 40;
  constexpr int n_averaged = 10;
  constexpr int n_attempts = 8;
  const double relative_distance = std::sqrt(std::numeric_limits<Number>::epsilon());
  double size = size_of_u > 0 ? size_of_u : 1;
  double mean_logarithm = 0;
  for (int i = 0; i < n_products; ++i) {
    direction.scale(1 / direction.max_norm());
    const double length = direction.l2_norm();
    // The first directions know nothing of the components' sizes, and may turn a density negative.
    double distance = relative_distance * size;
    for (int attempt = 1;; ++attempt, distance /= 16) {
      nearby.copy_from(u);
      nearby.add(distance, direction);
      residual_.evaluate(sum_, nearby, time);
      if (attempt == n_attempts || std::isfinite(sum_.max_norm())) break;
    }
    sum_.add(-1, base);
    inverse_mass_.vmult(direction, sum_);
    direction.scale(1 / distance);
    const double growth = require_finite(direction.l2_norm()) / length;
    if (growth == 0) {
      if (size >= rate) return HUGE_VAL;
      size = rate;  // The difference may have been lost in the rounding of a large source.
      detail::randomize(direction, 1);
      continue;
    }
    // What a source adds in one step is as good a measure of u as its present size.
    if (size_of_u > 0 || rate > 0) size = std::max(size_of_u, rate / growth);
    if (i >= n_products - n_averaged) mean_logarithm += std::log(growth) / n_averaged;
  }
  return low_storage_reach / std::exp(mean_logarithm);
}

template class LowStorageRungeKutta<double>;
template class LowStorageRungeKutta<float>;

}  // namespace sumac
