// The code of the manual on quantities and history. It is compiled, and never linked or run.

#include <sumac/sumac.h>

#include <stdexcept>

namespace quantities {

using MatrixFree = sumac::MatrixFree<sumac::Element<2, 1>>;
using Vector = sumac::Vector<double>;

struct HeatFlux {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    return -at.coefficient() * grad_u;
  }
};

struct Outflow {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& u, const Gradient& grad_u, const At& at) const {
    return dot(HeatFlux{}(u, grad_u, at), at.normal());
  }
};

double measure(const sumac::Mesh<2>& mesh, const MatrixFree& matrix_free, const Vector& u,
               double conductivity) {
  const auto flux = sumac::quantity(HeatFlux{}, conductivity);

  const sumac::Tensor<double, 2> total = sumac::integral(matrix_free, flux, u);
  const sumac::Boundary wall(matrix_free, {"wall"});
  const double loss = sumac::integral(wall, sumac::quantity(Outflow{}, conductivity), u);

  const sumac::FunctionSpace<2> vectors(mesh, /*degree=*/1, /*n_components=*/2);
  const auto field = sumac::project(vectors, matrix_free, flux, u);
  sumac::write_vtu("flux.vtu", mesh, {{"flux", vectors, field}});

  auto data = matrix_free.create_point_data(2);
  sumac::evaluate(matrix_free, flux, data, u);
  const double largest = data.max(/*entry=*/1);
  const std::vector<double> numbers = data.copy_to_host();
  data.copy_from_host(numbers);

  return total[0] + loss + largest;
}

void carry(MatrixFree& matrix_free, const std::vector<sumac::Mark>& marks, Vector& u,
           sumac::PointData<double>& history) {
  matrix_free = sumac::adapt(matrix_free, marks, u, history);
}

struct TrackPeak {
  template <class Cell, class Source, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source u, Data peak) const {
    sumac::FEEvaluation phi(cell);
    phi.read_dof_values_plain(u);
    phi.evaluate(sumac::values);
    cell.for_each_q_point([&](auto q) { peak.set(q, 0, max(peak(q), phi.get_value(q))); });
  }
};

void track(const MatrixFree& matrix_free, const Vector& u) {
  const auto peak = matrix_free.create_point_data();
  matrix_free.for_each(TrackPeak{}, u, peak);
}

void take_load_steps(sumac::NonlinearProblem& problem, sumac::Newton& newton,
                     const sumac::DirichletData& boundary_values, Vector& u) {
  for (double load = 0, step = 0.25; load < 1;) {
    boundary_values.apply(load + step, u);
    if (newton.solve(problem, u).converged()) {
      problem.commit(u);
      load += step;
    } else {
      problem.roll_back(u);
      step /= 2;
      if (step < 1e-6) throw std::runtime_error("The load steps have become too short.");
    }
  }
}

}  // namespace quantities
