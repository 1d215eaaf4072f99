#include "run/cycle.h"

#include <fmt/core.h>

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
      space_(mesh, problem_.degree, layout_.n_components, layout_.dirichlet),
      is_singular_(!problem_.time && !is_anchored(layout_, space_)) {
  if (is_singular_ && !problem_.eigen)
    problem_.equation_section.refuse(
        problem_.is_elasticity
            ? "There is no unique solution, as the body or a part of it can move rigidly. Hold "
              "it with a dirichlet boundary."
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
  solution_.u = Vector<double>(space_.index_map());
  session_.checkpoints.load(space_, {{"u", space_, solution_.u}});
}

template <int dim>
void Cycle<dim>::save_solution(const std::string& state) const {
  session_.checkpoints.save(space_, {{"u", space_, solution_.u}}, state);
}

template <int dim>
Results Cycle<dim>::run(bool is_last) {
  Results results;
  results.n_cells = mesh_.n_cells();
  results.n_dofs = space_.n_dofs();
  session_.console.print(fmt::format("{} cells in {}D, degree {}, {} DoFs.", results.n_cells, dim,
                                     problem_.degree, results.n_dofs));
  solution_ = solve(results, is_last);
  measure_norms(problem_, space_, solution_.u, solution_.time, results);
  probes_.read(space_, solution_.u, solution_.time, results);
  return results;
}

template <int dim>
Refinement Cycle<dim>::refinement(const Results& results) const {
  return plan_refinement(problem_, space_, solution_, results);
}

template <int dim>
void Cycle<dim>::write_lines() const {
  for (const SampledLine<dim>& line : lines_)
    session_.files.add_line(line.input(), line.table(space_, solution_.u, solution_.time));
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
  Equation equation(layout_, space_);
  Solution solution = run_solver(equation, results, is_last);
  equation.distribute_constraints(solution.u);
  if (!problem_.eigen) measure_balance(equation, solution, results);
  return solution;
}

template <int dim>
Solution Cycle<dim>::run_solver(Equation& equation, Results& results, bool is_last) {
  Solver solver(equation, session_.console, session_.checkpoints, results);
  if (problem_.eigen) return solver.eigenpairs(*problem_.eigen, session_.grid, is_singular_);
  if (!problem_.time) return solver.steady(solution_.u.index_map() ? &solution_.u : nullptr);
  Recording recording(session_, space_);
  if (writes_series(is_last))
    recording.include_series([&](double time, const Vector<double>& u) { return fields(time, u); });
  if (writes_history(is_last))
    recording.include_history(probes_.history_columns(), [&](double time, const Vector<double>& u) {
      return probes_.history_row(space_, u, time);
    });
  return solver.in_time(*problem_.time, recording);
}

template <int dim>
std::vector<OutputField> Cycle<dim>::fields(double time, const Vector<double>& u) {
  const LogEvent event("output");
  if (!picture_fields_) picture_fields_.emplace(layout_, space_);
  return (*picture_fields_)(time, u);
}

template <int dim>
std::vector<OutputField> Cycle<dim>::modes() const {
  std::vector<OutputField> all;
  all.reserve(solution_.modes.size());
  for (const Vector<double>& mode : solution_.modes)
    all.emplace_back(fmt::format("mode_{}", all.size() + 1), space_, mode);
  return all;
}

template class Cycle<2>;
template class Cycle<3>;

}  // namespace sumac::cli
