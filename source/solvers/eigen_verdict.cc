#include "eigen_verdict.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sumac::detail {

EigenVerdict::EigenVerdict(SearchSpace& space, const std::vector<double>& gains, int count,
                           const StoppingRule& rule, bool has_stalled) {
  // A residual is rounding error if it is this small beside the terms of K x.
  const double noise = (has_stalled ? 3e4 : 32) * std::numeric_limits<double>::epsilon();
  const std::vector<double>& values = space.ritz_values();
  const double width = values.back() - values.front();
  const std::vector<SearchSpace::Norms> norms = space.measure();
  std::vector<SearchSpace::Norms> scaled;

  for (int j = 0; j < static_cast<int>(norms.size()); ++j) {
    const auto [residual, mass, terms] = norms[j];
    const double reference = std::abs(values[j]) * mass;
    const double tolerance = std::max(rule.relative_tolerance * reference, rule.absolute_tolerance);
    const double floor = noise * terms;
    bool has_converged = residual <= std::max(tolerance, floor);
    if (has_converged && rule.check_correction) {
      // A constant in the potential adds to all eigenvalues, but must not loosen the test of a
      // mode.
      const double size = std::min(std::abs(values[j]), 1e3 * width);
      const double error = std::max(rule.relative_tolerance * size, rule.absolute_tolerance / mass);
      if (scaled.empty()) scaled = space.measure_scaled();
      const bool rows_agree =
          scaled[j].residual <= std::max(10 * error * scaled[j].mass, noise * scaled[j].terms);
      // Rounding in the residual may hide a smooth error, which still lowers the Ritz value.
      const bool has_settled =
          residual <= tolerance || gains[j] <= std::max(rule.relative_tolerance, noise) * width;
      has_converged = rows_agree && has_settled;
    }
    if (!has_converged) active.push_back(j);
    if (j >= count) continue;
    residuals.push_back(residual == 0 ? 0 : residual / (reference > floor ? reference : terms));
    meets_tolerance = meets_tolerance && residual <= tolerance;
  }
}

double EigenVerdict::worst() const { return *std::max_element(residuals.begin(), residuals.end()); }

}  // namespace sumac::detail
