#include "tableau.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

namespace sumac::detail {
namespace {

Tableau theta_method(double theta) { return {{{0}, {1 - theta, theta}}}; }

/// Alexander's L-stable scheme of order 2.
Tableau sdirk2() {
  const double gamma = 1 - std::sqrt(0.5);
  return {{{gamma}, {1 - gamma, gamma}}};
}

/// Alexander's L-stable scheme of order 3.
Tableau sdirk3() {
  constexpr double gamma = 0.43586652150845899942;  // A root of 6 x^3 - 18 x^2 + 9 x - 1.
  constexpr double middle = (6 * gamma * gamma - 20 * gamma + 5) / 4;
  return {{{gamma}, {(1 - gamma) / 2, gamma}, {1 - gamma - middle, middle, gamma}}};
}

Tableau dormand_prince() {
  return {{{0},
           {1. / 5, 0},
           {3. / 40, 9. / 40, 0},
           {44. / 45, -56. / 15, 32. / 9, 0},
           {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729, 0},
           {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656, 0},
           {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84, 0}},
          {5179. / 57600, 0, 7571. / 16695, 393. / 640, -92097. / 339200, 187. / 2100, 1. / 40},
          5};
}

/// The factor by which a step h multiplies the solution of du/dt = -lambda u, for z = h lambda.
double amplification(const Tableau& tableau, std::complex<double> z) {
  std::vector<std::complex<double>> stages;
  for (const std::vector<double>& row : tableau.a) {
    std::complex<double> known = 1;
    for (std::size_t j = 0; j < stages.size(); ++j) known -= z * row[j] * stages[j];
    stages.push_back(known / (1.0 + z * row[stages.size()]));
  }
  return std::abs(stages.back());
}

}  // namespace

double Tableau::c(std::size_t stage) const {
  const double sum = std::accumulate(a[stage].begin(), a[stage].end(), 0.0);
  return std::abs(sum - 1) < 1e-14 ? 1 : sum;  // No rounding may move a stage past the end.
}

bool Tableau::is_used_later(std::size_t stage) const {
  return std::any_of(a.begin() + stage + 1, a.end(),
                     [&](const std::vector<double>& row) { return row[stage] != 0; });
}

double Tableau::stable_reach(double angle) const {
  const auto is_stable = [&](double reach) {
    return amplification(*this, std::polar(reach, angle)) <= 1;
  };
  double stable = 1;
  double unstable = 1e6;
  if (is_stable(unstable)) return HUGE_VAL;
  while (unstable > (1 + 1e-6) * stable) {
    const double middle = std::sqrt(stable * unstable);
    (is_stable(middle) ? stable : unstable) = middle;
  }
  return unstable;
}

Tableau tableau_of(TimeScheme scheme, double theta) {
  switch (scheme) {
    case TimeScheme::forward_euler:
      return theta_method(0);
    case TimeScheme::ssp_rk3:
      return {{{0}, {1, 0}, {1. / 4, 1. / 4, 0}, {1. / 6, 1. / 6, 2. / 3, 0}}};
    case TimeScheme::rk4:
      return {{{0}, {0.5, 0}, {0, 0.5, 0}, {0, 0, 1, 0}, {1. / 6, 1. / 3, 1. / 3, 1. / 6, 0}}};
    case TimeScheme::bogacki_shampine:
      return {{{0}, {0.5, 0}, {0, 0.75, 0}, {2. / 9, 1. / 3, 4. / 9, 0}},
              {7. / 24, 1. / 4, 1. / 3, 1. / 8},
              3};
    case TimeScheme::dormand_prince:
      return dormand_prince();
    case TimeScheme::backward_euler:
      return theta_method(1);
    case TimeScheme::crank_nicolson:
      return theta_method(0.5);
    case TimeScheme::theta:
      return theta_method(theta);
    case TimeScheme::bdf2:
    case TimeScheme::sdirk2:
      return sdirk2();
    case TimeScheme::sdirk3:
      return sdirk3();
    case TimeScheme::leapfrog:
    case TimeScheme::generalized_alpha:
      break;
  }
  throw InputError("TimeStepper: the scheme is none of those in TimeScheme.");
}

}  // namespace sumac::detail
