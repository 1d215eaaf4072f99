#include "time_options.h"

#include <fmt/format.h>

#include <cmath>

#include "step.h"
#include "tableau.h"

namespace sumac::detail {

const TimeOptions& checked(const TimeOptions& options) {
  const auto require = [](bool holds, const char* name, double value, const char* demand) {
    if (!holds || !std::isfinite(value))
      throw InputError(fmt::format("TimeStepper: {} is {}, but must be {}.", name, value, demand));
  };
  const double max_step = options.max_step.value_or(options.step);
  require(options.step > 0, "step", options.step, "positive and finite");
  if (max_step != HUGE_VAL) require(max_step > 0, "max_step", max_step, "positive");
  const double step = first_step(options);
  const double min_step = options.min_step.value_or(step);
  require(min_step > 0 && min_step <= step, "min_step", min_step, "positive and at most the step");
  require(true, "start_time", options.start_time, "finite");
  require(options.theta >= 0 && options.theta <= 1, "theta", options.theta, "from 0 to 1");
  require(options.spectral_radius >= 0 && options.spectral_radius <= 1, "spectral_radius",
          options.spectral_radius, "from 0 to 1");
  require(options.max_newton_iterations > 0, "max_newton_iterations", options.max_newton_iterations,
          "positive");
  const bool is_pair = !is_for_second_order(options.scheme) &&
                       !tableau_of(options.scheme, options.theta).embedded.empty();
  const auto require_tolerance = [&](const char* name, double value) {
    require(value >= 0, name, value, "finite and not negative");
    require(is_pair || value == 0, name, value,
            "0, as only bogacki_shampine and dormand_prince can control their steps");
  };
  require_tolerance("relative_tolerance", options.relative_tolerance);
  require_tolerance("absolute_tolerance", options.absolute_tolerance);
  return options;
}

void require_saved_order(TimeScheme scheme, std::int64_t saved_order) {
  if (saved_order == equation_order(scheme)) return;
  if (saved_order != 1 && saved_order != 2)
    throw InputError(
        fmt::format("The saved number 'equation_order' is {}, but must be 1 or 2.", saved_order));
  throw InputError(saved_order == 2
                       ? "The saved run solves M u'' + F = 0, but the scheme is one for M u' + F = "
                         "0. Choose leapfrog or generalized_alpha."
                       : "The saved run solves M u' + F = 0, but the scheme is one for M u'' + F = "
                         "0. Choose a scheme such as sdirk2.");
}

void require_order(TimeScheme scheme, bool has_velocity) {
  if (has_velocity == is_for_second_order(scheme)) return;
  throw UsageError(
      has_velocity
          ? "TimeStepper: advance(u, velocity, end_time) solves M u'' + F = 0, but the scheme is "
            "one for M u' + F = 0. Choose leapfrog or generalized_alpha, or leave out the velocity."
          : "TimeStepper: leapfrog and generalized_alpha solve M u'' + F = 0. Call "
            "advance(u, velocity, end_time), or choose a scheme for M u' + F = 0, such as sdirk2.");
}

// Each implicit stage meets the equations that have no time derivative, and the last stage is the
// solution. So a scheme is right if it reads the old state only through M u, and never through F.
void require_scheme_for_singular_mass(const TimeOptions& options) {
  const auto refuse = [](const char* reason) {
    throw InputError(
        fmt::format("TimeStepper: M is singular, as it is where a capacity is zero. {}", reason));
  };
  if (is_for_second_order(options.scheme))
    refuse(
        "Leapfrog and generalized_alpha invert M to find the acceleration, so make the capacity "
        "positive everywhere.");
  const Tableau tableau = tableau_of(options.scheme, options.theta);
  if (tableau.is_explicit())
    refuse("An explicit scheme must invert M. Choose backward_euler, bdf2, sdirk2 or sdirk3.");
  if (tableau.a[0][0] == 0 && tableau.is_used_later(0))
    refuse(
        "This scheme averages F over both ends of a step, so it would carry on any error in the "
        "equations without a time derivative. Choose backward_euler, bdf2, sdirk2 or sdirk3.");
}

}  // namespace sumac::detail
