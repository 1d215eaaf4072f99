#include "run/cycle.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "run/measures.h"
#include "run/recording.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {

template <int dim>
Cycle<dim>::Cycle(const Session& session, const Mesh<dim>& mesh)
    : session_(session),
      problem_(session.problem),
      mesh_(mesh),
      layout_(problem_, mesh),
      probes_(layout_, mesh),
      lines_(sample_lines(layout_, mesh)),
      spaces_(layout_, mesh),
      is_singular_(!problem_.time && !is_anchored(layout_, spaces_.u)) {
  if (is_singular_ && !problem_.eigen)
    problem_.equation_section.refuse(
        problem_.is_elasticity
            ? "There is no unique solution, as the body or a part of it can move rigidly. Hold "
              "it with a dirichlet boundary."
        : problem_.is_flow
            ? "There is no unique solution, as no wall holds the fluid or a part of it: a uniform "
              "velocity or a rigid rotation can be added to u. Add a dirichlet boundary that "
              "prevents this, or follow the flow with [time]."
            : "There is no unique solution, as a constant can be added to u on the mesh or a "
              "part of it. Add a dirichlet or robin boundary, or a reaction.");
}

template <int dim>
void Cycle<dim>::refuse_distant_points() const {
  probes_.refuse_distant();
  for (const SampledLine<dim>& line : lines_) line.refuse_outside();
}

template <int dim>
void Cycle<dim>::load_solution() {
  solution_.u = Vector<double>(spaces_.index_map());
  const std::vector<CheckpointItem> items{item_on(spaces_.state(), "u", solution_.u)};
  session_.checkpoints.load(spaces_.state(), items);
}

template <int dim>
void Cycle<dim>::save_solution(const std::string& state) const {
  session_.checkpoints.save(spaces_.state(), {item_on(spaces_.state(), "u", solution_.u)}, state);
}

template <int dim>
Results Cycle<dim>::run(bool is_last) {
  Results results;
  results.n_cells = mesh_.n_cells();
  results.n_dofs = spaces_.index_map()->n_global();
  session_.console.print(fmt::format("{} cells in {}D, degree {}, {} DoFs.", results.n_cells, dim,
                                     problem_.degree, results.n_dofs));
  solution_ = solve(results, is_last);
  measure_norms(problem_, spaces_, solution_, results);
  probes_.read(spaces_, solution_.u, solution_.time, results);
  return results;
}

template <int dim>
std::vector<std::string> Cycle<dim>::notes() const {
  std::vector<std::string> all = probes_.notes();
  if (!layout_.open_groups.empty())
    all.push_back(fmt::format(
        "No section covers the faces of \"{}\", so they are open, with no traction. For a wall, "
        "give them type = dirichlet.",
        fmt::join(layout_.open_groups, "\", \"")));
  return all;
}

template <int dim>
Refinement Cycle<dim>::refinement(const Results& results) const {
  return plan_refinement(problem_, spaces_.u, solution_, results);
}

template <int dim>
void Cycle<dim>::write_lines() const {
  for (const SampledLine<dim>& line : lines_)
    session_.files.add_line(line.input(), line.table(spaces_, solution_.u, solution_.time));
}

template <int dim>
void Cycle<dim>::write_picture() {
  const std::string path = session_.files.start_picture();
  // The other columns of the grid must hear of a failure, too.
  mpi::fail_together(session_.grid.communicator(), [&] {
    if (session_.grid.column() != 0) return;
    session_.console.show_step("Writing the picture", 1);
    write_vtu(path, mesh_, problem_.eigen ? modes() : fields(solution_.time, solution_.u),
              problem_.output.vtu);
  });
  session_.files.add_picture();
}

/// Also measures the balance, which needs the equation but not the solver.
template <int dim>
Solution Cycle<dim>::solve(Results& results, bool is_last) {
  session_.console.show_step("Setting up the operator", 0.4);
  Equation equation(layout_, spaces_);
  Solution solution = run_solver(equation, results, is_last);
  equation.distribute_constraints(solution.u);
  if (!problem_.eigen) measure_balance(equation, solution, results);
  equation.to_user_units(solution.u);
  return solution;
}

template <int dim>
Solution Cycle<dim>::run_solver(Equation& equation, Results& results, bool is_last) {
  Solver solver(equation, session_.console, session_.checkpoints, results);
  if (problem_.eigen) return solver.eigenpairs(*problem_.eigen, session_.grid, is_singular_);
  if (!problem_.time) {
    const bool has_guess = solution_.u.index_map() != nullptr;
    if (has_guess) equation.from_user_units(solution_.u);
    return solver.steady(has_guess ? &solution_.u : nullptr);
  }
  Vector<double> converted;
  const auto in_user_units = [&](const Vector<double>& state) -> const Vector<double>& {
    if (!problem_.has_pressure) return state;
    converted = state.clone();
    equation.to_user_units(converted);
    return converted;
  };
  Recording recording(session_, spaces_.u);
  if (writes_series(is_last))
    recording.include_series([&](double time, const Vector<double>& state) {
      return fields(time, in_user_units(state));
    });
  if (writes_history(is_last))
    recording.include_history(probes_.history_columns(),
                              [&](double time, const Vector<double>& state) {
                                return probes_.history_row(spaces_, in_user_units(state), time);
                              });
  return solver.in_time(*problem_.time, recording);
}

template <int dim>
std::vector<OutputField> Cycle<dim>::fields(double time, const Vector<double>& state) {
  const LogEvent event("output");
  if (!picture_fields_) picture_fields_.emplace(layout_, spaces_);
  return (*picture_fields_)(time, state);
}

template <int dim>
std::vector<OutputField> Cycle<dim>::modes() const {
  std::vector<OutputField> all;
  all.reserve(solution_.modes.size());
  for (const Vector<double>& mode : solution_.modes)
    all.emplace_back(fmt::format("mode_{}", all.size() + 1), spaces_.u, mode);
  return all;
}

template class Cycle<2>;
template class Cycle<3>;

}  // namespace sumac::cli
