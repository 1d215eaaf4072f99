#include "run/measures.h"

#include "run/balance.h"
#include "run/checks.h"
#include "sumac/fields/detail/field.h"

namespace sumac::cli {

void measure_norms(const Problem& problem, const detail::SpaceArrays& space,
                   const Vector<double>& u, double time, Results& results) {
  const detail::Integrals integrals = detail::integrate(space, u);
  results.l2_norm = integrals.l2_norm;
  results.h1_seminorm = integrals.h1_seminorm;
  results.integral = integrals.integral;
  if (problem.output.exact.empty()) return;

  const int dim = space.mesh->dim;
  const int n = space.n_components;
  std::vector<DeviceFormula> exact;
  for (int c = 0; c < n; ++c) {
    const auto found = problem.output.exact.find(problem.key("exact", c));
    exact.emplace_back(found == problem.output.exact.end() ? Formula() : found->second, dim);
  }
  const auto value = [&](const double* points, std::size_t count, double* values) {
    for (int c = 0; c < n; ++c) exact[c].values(time, points, count, values + c, n);
  };
  const auto gradient = [&](const double* points, std::size_t count, double* values) {
    for (int c = 0; c < n; ++c) exact[c].gradients(time, points, count, values + c * dim, n * dim);
  };
  const detail::Integrals errors = detail::integrate(space, u, value, gradient);
  results.l2_error = errors.l2_norm;
  results.h1_error = errors.h1_seminorm;
}

void measure_balance(Equation& equation, const Solution& solution, Results& results) {
  const Balance balance = balance_of(equation, solution);
  results.groups = balance.groups;
  results.net_source = balance.net_source;
  results.compliance = balance.compliance;
  if (!equation.layout.problem.time) check_steady(equation, solution.u, balance, results.warnings);
}

}  // namespace sumac::cli
