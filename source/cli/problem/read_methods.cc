// The sections that say how to solve the problem.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "problem/reader.h"
#include "text.h"

namespace sumac::cli {
namespace {

void require_scheme_for_flow(const Section& time, const std::string& scheme) {
  const Keys suitable{"backward-euler", "bdf2", "sdirk2", "sdirk3"};
  if (std::find(suitable.begin(), suitable.end(), scheme) != suitable.end()) return;
  time.require("scheme").refuse(fmt::format(
      "The pressure has no time derivative, so a flow needs a scheme whose stages are all "
      "implicit. Choose from: {}.",
      fmt::join(suitable, ", ")));
}

}  // namespace

void Reader::time() const {
  if (!has("time")) return;
  const Section given = section("time");
  const Keys initial =
      each("initial") + (problem_.is_elasticity ? each("initial_velocity") : Keys{});
  given.allow(Keys{"scheme", "step", "start", "end"} + initial +
              (problem_.is_elasticity ? Keys{"spectral_radius"}
                                      : Keys{"theta", "tolerance", "absolute_tolerance"}));
  // In the order of TimeScheme.
  const Keys first_order{
      "forward-euler",  "ssp-rk3", "rk4",  "bogacki-shampine", "dormand-prince", "backward-euler",
      "crank-nicolson", "theta",   "bdf2", "sdirk2",           "sdirk3"};
  const Keys second_order{"leapfrog", "generalized-alpha"};
  const Keys schemes = first_order + second_order;
  TimeInput& time = problem_.time.emplace();
  time.scheme =
      problem_.is_elasticity
          ? static_cast<int>(first_order.size()) +
                choose(given, "scheme", second_order, /*generalized-alpha*/ 1)
          : choose(given, "scheme", first_order, problem_.is_flow ? /*bdf2*/ 8 : /*sdirk2*/ 9);
  const std::string& scheme = schemes[time.scheme];
  if (problem_.is_flow) require_scheme_for_flow(given, scheme);
  if (const Setting* start = given.find("start")) time.start = values_.number(*start);
  values_.read(given, given.require("end").key, time.end, time.start);
  time.step_setting = given.require("step");
  values_.read(given, "step", time.step, 1e-9 * (time.end - time.start));
  if (const Setting* theta = given.find("theta")) {
    time.theta = values_.number(*theta);
    if (scheme != "theta") theta->refuse("It needs \"scheme = theta\".");
    if (time.theta < 0 || time.theta > 1) theta->refuse("It must be from 0 to 1.");
  }
  if (const Setting* radius = given.find("spectral_radius")) {
    time.spectral_radius = values_.number(*radius);
    if (scheme != "generalized-alpha") radius->refuse("It needs \"scheme = generalized-alpha\".");
    if (time.spectral_radius < 0 || time.spectral_radius > 1)
      radius->refuse("It must be from 0 to 1.");
  }
  values_.read(given, "tolerance", time.tolerance, 0, 1);
  if (given.find("absolute_tolerance"))
    values_.read(given, "absolute_tolerance", time.absolute_tolerance.emplace(), 0);
  if ((time.tolerance > 0 || time.absolute_tolerance) && scheme != "bogacki-shampine" &&
      scheme != "dormand-prince")
    given.require(time.tolerance > 0 ? "tolerance" : "absolute_tolerance")
        .refuse("It needs the scheme bogacki-shampine or dormand-prince.");
  problem_.initial = values_.formulas(given, initial, variables(false));
}

void Reader::eigen(int n_ranks) const {
  if (!has("eigen")) return;
  const Section given = section("eigen");
  if (has("time")) given.refuse("Give either [eigen] or [time].");
  given.allow({"count", "grid"});
  EigenInput& eigen = problem_.eigen.emplace();
  eigen.count_setting = given.require("count");
  values_.read(given, "count", eigen.count, 1, 1000);
  const Setting* grid = given.find("grid");
  if (!grid) return;
  Keys grids;
  for (int columns = 1; columns <= n_ranks; ++columns)
    if (n_ranks % columns == 0) {
      grids.push_back(fmt::format("{}x{}", n_ranks / columns, columns));
      std::string text = lower_case(grid->value);
      text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
      eigen.n_columns = columns;
      if (text == grids.back()) return;
    }
  grid->refuse(fmt::format("On {} rank(s), choose from: {}.", n_ranks, fmt::join(grids, ", ")));
}

void Reader::solver() const {
  const Section given = section("solver");
  SolverInput& solver = problem_.solver;
  const Keys keys{"preconditioner", "tolerance", "max_iterations", "smoother_degree"};
  const bool takes_guess = !has("time") && !problem_.is_vector();
  given.allow(has("eigen") ? keys
                           : keys + Keys{"method", "max_newton_iterations", "restart"} +
                                 (takes_guess ? Keys{"guess"} : Keys{}));
  solver.method = SolverInput::Method(choose(given, "method", {"auto", "cg", "gmres", "direct"}));
  solver.preconditioner =
      SolverInput::Preconditioner(choose(given, "preconditioner", {"multigrid", "jacobi", "none"}));
  const Setting* preconditioner = given.find("preconditioner");
  if (preconditioner && solver.method == SolverInput::direct)
    preconditioner->refuse("The direct method takes no preconditioner. Remove one of the two.");
  if (problem_.has_pressure && solver.method == SolverInput::cg)
    given.require("method").refuse(
        "CG needs a positive definite matrix, and the pressure makes this one indefinite. Choose "
        "auto, gmres or direct.");
  if (problem_.has_pressure && solver.preconditioner == SolverInput::jacobi)
    given.require("preconditioner")
        .refuse(
            "Jacobi divides by the diagonal, which is zero or tiny for the pressure. Choose "
            "multigrid, or method = direct.");
  solver.may_factorize = !preconditioner && solver.method == SolverInput::automatic;
  values_.read(given, "tolerance", solver.tolerance, 0, 1);
  values_.read(given, "max_iterations", solver.max_iterations, 1);
  values_.read(given, "max_newton_iterations", solver.max_newton_iterations, 1);
  solver.restart = problem_.default_restart();
  values_.read(given, "restart", solver.restart, 1, 1000);
  values_.read(given, "smoother_degree", solver.smoother_degree, 1, 100);
  if (const Setting* guess = given.find("guess"))
    problem_.initial["initial"] = values_.formula(*guess, variables(false));
}

void Reader::adaptivity() const {
  const Section given = section("adaptivity");
  given.allow({"cycles", "strategy", "fraction"});
  if (has("adaptivity")) problem_.adaptivity.cycles_setting = given.require("cycles");
  values_.read(given, "cycles", problem_.adaptivity.cycles, 0, 100);
  problem_.adaptivity.is_uniform = choose(given, "strategy", {"kelly", "uniform"}) == 1;
  values_.read(given, "fraction", problem_.adaptivity.fraction, 0, 1);
}

}  // namespace sumac::cli
