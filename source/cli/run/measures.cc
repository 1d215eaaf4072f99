#include "run/measures.h"

#include "run/balance.h"
#include "run/checks.h"
#include "run/device_formula.h"

namespace sumac::cli {
namespace {

/// The L2 error of the pressure. If that is known only up to a constant, the best constant is added
/// first.
template <int dim>
double pressure_error(const FunctionSpace<dim>& space, const Solution& solution,
                      const Formula& exact) {
  const Vector<double>& pressure = solution.u.block(1);
  const Norms errors = errors_from_formulas(space, pressure, {exact}, solution.time);
  if (!solution.is_enclosed) return errors.l2_norm;
  Vector<double> shifted(space.index_map());
  shifted.fill(1);
  shifted.scale_and_add(-errors.integrals[0] / integral(space, shifted), 1, pressure);
  return errors_from_formulas(space, shifted, {exact}, solution.time).l2_norm;
}

}  // namespace

template <int dim>
void measure_norms(const Problem& problem, const Spaces<dim>& spaces, const Solution& solution,
                   Results& results) {
  const FunctionSpace<dim>& space = spaces.u;
  const Vector<double>& u = solution.u.block(0);
  const Norms of_u = norms(space, u);
  results.l2_norm = of_u.l2_norm;
  results.h1_seminorm = of_u.h1_seminorm;
  results.integral = of_u.integrals;
  Formulas given = problem.output.exact;
  if (const auto pressure = given.extract("exact_pressure"))
    results.pressure_error = pressure_error(spaces.pressure(), solution, pressure.mapped());
  if (given.empty()) return;

  std::vector<Formula> exact(space.n_components());
  for (int c = 0; c < space.n_components(); ++c)
    if (const auto found = given.find(problem.key("exact", c)); found != given.end())
      exact[c] = found->second;
  const Norms errors = errors_from_formulas(space, u, exact, solution.time);
  results.l2_error = errors.l2_norm;
  results.h1_error = errors.h1_seminorm;
}

template void measure_norms(const Problem&, const Spaces<2>&, const Solution&, Results&);
template void measure_norms(const Problem&, const Spaces<3>&, const Solution&, Results&);

void measure_balance(Equation& equation, const Solution& solution, Results& results) {
  const Balance balance = balance_of(equation, solution);
  results.groups = balance.groups;
  results.net_source = balance.net_source;
  results.compliance = balance.compliance;
  if (!equation.layout.problem.time)
    check_steady(equation, solution.u.block(0), balance, results.warnings);
}

}  // namespace sumac::cli
