// Solves Euler's equations of gas dynamics for a vortex that drifts with the flow, by the
// discontinuous Galerkin method. The unknowns are the density, the momentum and the energy.
// Usage: example-euler [end time]

#include <fmt/format.h>
#include <sumac/sumac.h>

using sumac::Tensor;
constexpr int degree = 5;
constexpr double heat_ratio = 1.4;

// The exact solution. T is a double on the host, and a Simd in a law.
template <class T>
SUMAC_FUNCTION Tensor<T, 4> vortex(const sumac::Point<2, T>& x, T time) {
  const Tensor<T, 2> r{x[0] - 5 - time, x[1]};
  const T swirl = 5 / (2 * M_PI) * exp(1 - dot(r, r));
  const T temperature = 1 - (heat_ratio - 1) / (4 * heat_ratio) * swirl * swirl;
  const T density = pow(temperature, 1 / (heat_ratio - 1));
  const Tensor<T, 2> v{1 - swirl * r[1], swirl * r[0]};
  const T energy = density * (temperature / (heat_ratio - 1) + dot(v, v) / 2);
  return {density, density * v[0], density * v[1], energy};
}

template <class T>
struct Gas {
  SUMAC_FUNCTION explicit Gas(const Tensor<T, 4>& u) : u(u) {
    const T volume = 1 / u[0];
    v = {volume * u[1], volume * u[2]};
    pressure = (heat_ratio - 1) * (u[3] - u[0] * dot(v, v) / 2);
    squared_speed = dot(v, v) + heat_ratio * pressure * volume;
  }

  // The F of du/dt + div F = 0, with a row for each unknown.
  SUMAC_FUNCTION sumac::Matrix<T, 4, 2> flux() const {
    sumac::Matrix<T, 4, 2> f = outer(u, v);
    f[1][0] += pressure;
    f[2][1] += pressure;
    f[3] += pressure * v;
    return f;
  }

  Tensor<T, 4> u;
  Tensor<T, 2> v;
  T pressure;
  T squared_speed;  // |v|^2 + c^2, where c is the speed of sound.
};

// A law describes du/dt - div flux = 0, so each of its fluxes has a minus sign.
struct Euler {
  template <class U, class At>
  SUMAC_FUNCTION auto flux(const U& u, const At& /*at*/) const {
    return -Gas(u).flux();
  }

  // The mean of both sides' fluxes, and a penalty on the jump, as in Lax and Friedrichs' scheme.
  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux(const U& u_inner, const U& u_outer, const At& at) const {
    const Gas inner(u_inner), outer(u_outer);
    const auto speed = sqrt(max(inner.squared_speed, outer.squared_speed)) / 2;
    return -0.5 * ((inner.flux() + outer.flux()) * at.normal() + speed * (u_inner - u_outer));
  }

  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const {
    return numerical_flux(u, vortex(at.point(), at.time()), at);
  }
};

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  char* rest = nullptr;
  const double end_time = argc > 1 ? std::strtod(argv[1], &rest) : 1.01;
  if (argc > 2 || (rest && *rest) || !(end_time > 0 && end_time <= 1000))
    throw sumac::InputError("Usage: example-euler [end time, above 0 and up to 1000]");
  const auto exact_at = [](double time) {
    return [time](const sumac::Point<2>& x) { return vortex(x, time); };
  };

  const auto mesh = sumac::Mesh<2>::box({0, -5}, {10, 5}, {32, 32});
  const auto space = sumac::discontinuous_space(mesh, degree, 4);
  // One more point than the default keeps down the aliasing of the nonlinear flux.
  const sumac::MatrixFree<sumac::DiscontinuousElement<2, degree, 4, degree + 2>> matrix_free(space);

  // The initial state is the L2 projection of the vortex.
  auto u = sumac::load_vector(matrix_free, sumac::load(sumac::coefficient(exact_at(0))));
  sumac::InverseMass(matrix_free).vmult(u, u);

  sumac::LowStorageRungeKutta stepper(matrix_free, sumac::physics(Euler{}),
                                      sumac::boundary_physics({}, Euler{}));
  const int n_steps = static_cast<int>(std::ceil(end_time / 0.007));
  const double dt = end_time / n_steps;
  for (int step = 0; step < n_steps; ++step) stepper.step(u, step * dt, dt);

  const auto exact = exact_at(end_time);
  const double density_error = sumac::l2_error(space, u, exact, {0});
  const double momentum_error = sumac::l2_error(space, u, exact, {1, 2});
  const double energy_error = sumac::l2_error(space, u, exact, {3});
  sumac::write_vtu("euler.vtu", mesh, {{"state", space, u}});
  if (runtime.is_root()) {
    fmt::print("{} DoFs, {} steps to t = {}\n", space.n_dofs(), n_steps, end_time);
    fmt::print("L2 error of the density: {:.3e}\n", density_error);
    fmt::print("L2 error of the momentum: {:.3e}\n", momentum_error);
    fmt::print("L2 error of the energy: {:.3e}\nWrote euler.vtu\n", energy_error);
  }
}
