// The code of doc/points.md. It is compiled, and never linked or run.

#include <sumac/fields/norms.h>
#include <sumac/fields/point_evaluator.h>
#include <sumac/io/output.h>
#include <sumac/operators/hooke.h>
#include <sumac/physics/locking.h>
#include <sumac/physics/nodal_average.h>

#include <iostream>

namespace points {

using Space = sumac::FunctionSpace<2>;
using Vector = sumac::Vector<double>;

void at_points(const sumac::Mesh<2>& mesh, const Space& space, const Vector& u,
               const std::vector<sumac::Point<2>>& particles) {
  const sumac::PointEvaluator<2> sensors(mesh, {{0.5, 0.5}, {2, 0.1}});
  const sumac::PointValues<2> at = sensors.evaluate(space, u);
  std::cout << at.value(0) << ' ' << at.gradient(1)[0] << '\n';

  const sumac::PointLocator<2> locator(mesh);
  const sumac::PointEvaluator<2> moved(locator, particles, sumac::Outside::nearest);
  for (const sumac::PointLocation<2>& location : moved.locations())
    if (!location.is_found) std::cout << "outside by " << location.distance << '\n';
}

void of_components(const Space& space, const Vector& u) {
  const auto pressure = [](const sumac::Point<2>& x) { return 1 - x[0]; };
  const sumac::Norms velocity = sumac::norms(space, u, {0, 1});
  const double error = sumac::l2_error(space, u, pressure, {2});
  std::cout << velocity.h1_seminorm << ' ' << error << '\n';
}

struct Stress {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    return sumac::hooke(at.coefficient(0), at.coefficient(1), grad_u);
  }
};

void picture(const sumac::Mesh<2>& mesh, const Space& space, const Vector& u, double lambda,
             double mu) {
  const sumac::FunctionSpace<2> target(mesh, space.degree(), /*n_components=*/4);
  const auto stress =
      sumac::nodal_average<2>(target, space, sumac::quantity(Stress{}, lambda, mu), u);
  sumac::write_vtu("stress.vtu", mesh, {{"stress", target, stress}});
}

struct Steel {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& /*at*/) const {
    return sumac::lame_constants(210e9, 0.3);
  }
};

double false_energy(const Space& space, const Vector& u) {
  const sumac::Locking locking = sumac::estimate_locking(space, sumac::quantity(Steel{}), u);
  return locking.false_shear + locking.false_pressure + locking.in_jumps;
}

}  // namespace points
