#include "run/problems.h"

#include "run/terms.h"
#include "sumac/base/log.h"

namespace sumac::cli {
namespace {

/// Calls `use(WithoutPreconditioner(), cells, terms...)`.
template <class Use>
auto with_cells_and_terms(const Equation& equation, const Use& use) {
  const LogEvent event("operator set-up");
  return std::visit(
      [&](const auto& cells) {
        return with_all_terms<ElementOf<decltype(cells)>::n_components>(
            equation,
            [&](const auto&... terms) { return use(WithoutPreconditioner(), cells, terms...); });
      },
      equation.cells);
}

}  // namespace

std::unique_ptr<SteadyProblem> SteadyProblem::of(Equation& equation,
                                                 Preconditioner& preconditioner) {
  if (equation.mixed_cells) return mixed_steady_problem(equation, preconditioner);
  return with_cells_and_terms(equation, [&](const auto&... arguments) {
    return std::make_unique<SteadyProblem>(equation, preconditioner, arguments...);
  });
}

void SteadyProblem::residual(Vector<double>& r, const Vector<double>& u) const {
  NonlinearProblem::residual(r, u);
  if (enclosure) enclosure->spread_leak(r);
}

void SteadyProblem::linearize(const Vector<double>& u) {
  equation_.move_to(0, u);
  preconditioner_.move_to(0, u, 0);
  const LogEvent event("operator set-up");
  NonlinearProblem::linearize(u);
}

PreconditionerRef<double> SteadyProblem::preconditioner() {
  if (!equation_.mixed_cells) return preconditioner_.set_up(jacobian());
  return preconditioner_.set_up(jacobian(), [&] { return NonlinearProblem::preconditioner(); });
}

std::unique_ptr<ProblemInTime> ProblemInTime::of(Equation& equation,
                                                 Preconditioner& preconditioner) {
  if (equation.mixed_cells) return flow_in_time(equation, preconditioner);
  return with_cells_and_terms(equation, [&](const auto&... arguments) {
    return std::visit(
        [&](const auto& inertia) {
          return std::make_unique<ProblemInTime>(equation, preconditioner, arguments...,
                                                 capacity(inertia));
        },
        equation.inertia.as_factor());
  });
}

void ProblemInTime::residual(Vector<double>& r, double time, const Vector<double>& u) {
  equation_.move_to(time);
  if (std::exchange(version_, equation_.version()) != equation_.version()) update();
  TransientProblem::residual(r, time, u);
  if (enclosure) enclosure->spread_leak(r);
}

void ProblemInTime::set_dirichlet_values(double time, Vector<double>& u) {
  if (boundary_values) boundary_values->update(time, u);
  if (enclosure) enclosure->refuse_net_flux(time);
}

OperatorRef<double> ProblemInTime::linearize(double time, const Vector<double>& u, double shift) {
  equation_.move_to(time, u);
  preconditioner_.move_to(time, u, shift);
  const LogEvent event("operator set-up");
  return TransientProblem::linearize(time, u, shift);
}

PreconditionerRef<double> ProblemInTime::set_up_preconditioner() {
  if (equation_.mixed_cells)
    return preconditioner_.set_up(jacobian(),
                                  [&] { return TransientProblem::set_up_preconditioner(); });
  try {
    return preconditioner_.set_up(jacobian());
  } catch (const SolverError&) {
    // A reaction such as exp(u) can leave the range of multigrid, and then rules the diagonal.
    return std::as_const(stiff_jacobi_.emplace(jacobian().diagonal()));
  }
}

void ProblemInTime::drop_preconditioner() {
  preconditioner_.reset();
  stiff_jacobi_.reset();
  TransientProblem::drop_preconditioner();
}

}  // namespace sumac::cli
