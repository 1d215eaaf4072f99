// The manual quotes these lines on capacities, and on equations of second order in time.

#include <sumac/sumac.h>

namespace snippets {

void heat_two_metals(const sumac::MatrixFree<sumac::AnyElement<2>>& matrix_free,
                     sumac::Vector<double>& u) {
  const auto rho_c = sumac::coefficient(
      [](const sumac::Point<2>& /*x*/, int material) { return material == 2 ? 3.4e6 : 3.8e6; });
  sumac::TransientProblem heat(matrix_free, sumac::capacity(rho_c), sumac::laplace(50.0));
  sumac::TimeStepper(heat, {sumac::TimeScheme::bdf2, 1}).advance(u, 60).require_success();
}

double pull_bar(const sumac::MatrixFree<sumac::AnyElement<2, 2>>& matrix_free,
                const sumac::Point<2>& pull, sumac::Vector<double>& u,
                sumac::Vector<double>& velocity) {
  sumac::TransientProblem bar(matrix_free, sumac::elasticity(sumac::lame(210e9, 0.3)),
                              sumac::capacity(7850), sumac::traction({"right"}, pull));
  sumac::TimeOptions options{sumac::TimeScheme::generalized_alpha, /*step=*/1e-6};
  options.spectral_radius = 0.8;
  sumac::TimeStepper stepper(bar, options);
  stepper.advance(u, velocity, 1e-3).require_success();
  const std::vector<double> force =
      bar.reaction({"left"}, stepper.time(), u, stepper.acceleration());
  return force[0];
}

}  // namespace snippets
