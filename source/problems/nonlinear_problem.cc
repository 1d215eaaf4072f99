#include "sumac/problems/nonlinear_problem.h"

#include "../solvers/saved_state.h"

namespace sumac {

detail::SolverState NonlinearProblem::save_state() {
  detail::SolverState state{"NonlinearProblem", {{"time", time}}, {}};
  known_solutions_.save(state);
  update();
  linearization_.drop_preconditioner();
  return state;
}

void NonlinearProblem::restore_state(detail::SolverState state) {
  for (const auto& [name, vector] : state.vectors)
    if (!vector.index_map() || !vector.index_map()->same_layout(*residual_.index_map()))
      throw InputError("The vector '" + name +
                       "' does not lie in the space of the NonlinearProblem. Give the item the "
                       "space of the problem's MatrixFree.");
  detail::SavedState saved(std::move(state), "NonlinearProblem");
  time = saved.number("time");
  known_solutions_.restore(saved);
  update();  // The checkpoint may have had the coefficient of a stock form.
  linearization_.drop_preconditioner();
}

}  // namespace sumac
