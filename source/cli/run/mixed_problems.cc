#include "run/mixed_terms.h"
#include "run/problems.h"
#include "sumac/base/log.h"
#include "sumac/multigrid/flow_preconditioner.h"

namespace sumac::cli {
namespace {

/// Calls `use(options, cells, terms...)`.
template <bool may_be_elastic, class Use>
auto with_mixed_arguments(const Equation& equation, const Use& use) {
  const LogEvent event("operator set-up");
  const MultigridOptions options = multigrid_options(equation.layout.problem.solver);
  return std::visit(
      [&](const auto& cells) {
        return with_mixed_terms<ElementOf<decltype(cells)>::dim, may_be_elastic>(
            equation, [&](const auto&... terms) { return use(options, cells, terms...); });
      },
      equation.mixed_cells.value());
}

}  // namespace

std::unique_ptr<SteadyProblem> mixed_steady_problem(Equation& equation,
                                                    Preconditioner& preconditioner) {
  const SolverInput& solver = equation.layout.problem.solver;
  // A steady problem sets up its preconditioner with each Jacobian, asked for or not.
  const bool needs_multigrid =
      solver.preconditioner == SolverInput::multigrid && solver.method != SolverInput::direct;
  return with_mixed_arguments<true>(equation, [&](const auto& options, const auto&... rest) {
    if (needs_multigrid)
      return std::make_unique<SteadyProblem>(equation, preconditioner, options, rest...);
    return std::make_unique<SteadyProblem>(equation, preconditioner, WithoutPreconditioner(),
                                           rest...);
  });
}

std::unique_ptr<ProblemInTime> flow_in_time(Equation& equation, Preconditioner& preconditioner) {
  return with_mixed_arguments<false>(equation, [&](const auto&... arguments) {
    return std::visit(
        [&](const auto& density) {
          return std::make_unique<ProblemInTime>(equation, preconditioner, arguments...,
                                                 on_field<0>(capacity(density)));
        },
        equation.inertia.as_factor());
  });
}

}  // namespace sumac::cli
