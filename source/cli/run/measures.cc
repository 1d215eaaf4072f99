#include "run/measures.h"

#include "run/balance.h"
#include "run/checks.h"
#include "run/device_formula.h"

namespace sumac::cli {

template <int dim>
void measure_norms(const Problem& problem, const FunctionSpace<dim>& space, const Vector<double>& u,
                   double time, Results& results) {
  const Norms of_u = norms(space, u);
  results.l2_norm = of_u.l2_norm;
  results.h1_seminorm = of_u.h1_seminorm;
  results.integral = of_u.integrals;
  if (problem.output.exact.empty()) return;

  std::vector<Formula> exact(space.n_components());
  for (int c = 0; c < space.n_components(); ++c)
    if (const auto found = problem.output.exact.find(problem.key("exact", c));
        found != problem.output.exact.end())
      exact[c] = found->second;
  const Norms errors = errors_from_formulas(space, u, exact, time);
  results.l2_error = errors.l2_norm;
  results.h1_error = errors.h1_seminorm;
}

template void measure_norms(const Problem&, const FunctionSpace<2>&, const Vector<double>&, double,
                            Results&);
template void measure_norms(const Problem&, const FunctionSpace<3>&, const Vector<double>&, double,
                            Results&);

void measure_balance(Equation& equation, const Solution& solution, Results& results) {
  const Balance balance = balance_of(equation, solution);
  results.groups = balance.groups;
  results.net_source = balance.net_source;
  results.compliance = balance.compliance;
  if (!equation.layout.problem.time) check_steady(equation, solution.u, balance, results.warnings);
}

}  // namespace sumac::cli
