#include "problem/problem.h"

#include <fmt/format.h>

#include <algorithm>

#include "problem/values.h"
#include "text.h"

namespace sumac::cli {
namespace {

using Keys = std::vector<std::string>;

Keys operator+(Keys a, const Keys& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

void check_titles(const std::vector<Section>& sections) {
  const Keys kinds{"mesh",  "element", "constants",  "equation", "material", "boundary", "time",
                   "eigen", "solver",  "adaptivity", "output",   "probes",   "line"};
  for (const Section& section : sections) {
    if (std::find(kinds.begin(), kinds.end(), section.kind) == kinds.end())
      section.refuse("There is no such section. " + suggest(section.kind, kinds));
    if (section.kind == "material" && section.name.empty())
      section.refuse("Name the group, as in [material.steel].");
    if (section.kind == "line" && section.name.empty())
      section.refuse("Name the line, as in [line.axis].");
    if (section.kind != "material" && section.kind != "boundary" && section.kind != "line" &&
        !section.name.empty())
      section.refuse(fmt::format("This section takes no name. Write [{}].", section.kind));
  }
}

/// Has a member for each section.
class Reader {
 public:
  Reader(const std::vector<Section>& sections, Problem& problem)
      : sections_(sections), problem_(problem), values_(section("constants")) {}

  void mesh() const {
    const Section given = section("mesh");
    MeshInput& mesh = problem_.mesh;
    const Keys common{"refinements", "simplices"};
    given.allow(Keys{"file", "shape"} + common + Keys{"lower", "upper", "cells"});
    values_.read(given, "refinements", mesh.refinements, 0, 29);
    mesh.simplices = Simplices(choose(given, "simplices", {"split", "keep"}));
    const Setting* shape = given.find("shape");
    mesh.source = shape ? *shape : given.require("file");
    if (!shape) return given.allow(Keys{"file"} + common);
    if (given.find("file")) shape->refuse("Give either a file or a shape.");

    const int choice = choose(*shape, {"square", "cube", "disk", "ball"});
    mesh.dim = 2 + choice % 2;
    mesh.shape = choice < 2 ? MeshInput::box : MeshInput::ball;
    if (mesh.shape == MeshInput::ball) return given.allow(Keys{"shape"} + common);
    for (const auto& [key, list] :
         {std::pair{"lower", &mesh.lower}, {"upper", &mesh.upper}, {"cells", &mesh.cells}})
      if (const Setting* setting = given.find(key))
        list->emplace(values_.numbers(*setting)).require_size(mesh.dim);
    if (mesh.cells)
      for (const double n : mesh.cells->values)
        if (n != std::floor(n) || n < 1 || n > 1e9)
          mesh.cells->setting.refuse("Give whole numbers from 1 to 1e9.");
  }

  void element(const std::vector<int>& degrees) const {
    const Section& given = problem_.element_section = section("element");
    given.allow({"degree"});
    values_.read(given, "degree", problem_.degree, 1, 8);
    if (std::find(degrees.begin(), degrees.end(), problem_.degree) == degrees.end())
      given.require("degree").refuse(
          fmt::format("This build has only the degrees {}.", fmt::join(degrees, ", ")));
  }

  void equation() const {
    const Section& given = problem_.equation_section = section("equation");
    if (!given.find("type") && !given.options.empty())
      given.refuse("Add \"type = diffusion\" or \"type = elasticity\".");
    problem_.is_elasticity = choose(given.require("type"), {"diffusion", "elasticity"}) == 1;
    const Keys keys = problem_.is_elasticity
                          ? Keys{"youngs_modulus", "poisson_ratio", "density"} + each("source")
                          : Keys{"diffusivity", "reaction", "source", "capacity"};
    given.allow(keys + (problem_.is_elasticity ? Keys{"type", "plane"} : Keys{"type"}));
    problem_.is_plane_stress = choose(given, "plane", {"strain", "stress"}) == 1;
    problem_.equation = material_data(given, keys);
    for (const Section& material : sections_) {
      if (material.kind != "material") continue;
      material.allow(keys);
      problem_.materials.push_back({material, material_data(material, keys)});
    }
  }

  void boundaries() const {
    const Keys types = problem_.is_elasticity
                           ? Keys{"dirichlet", "traction", "pressure", "periodic"}
                           : Keys{"dirichlet", "neumann", "robin", "periodic"};
    for (const Section& given : sections_) {
      if (given.kind != "boundary") continue;
      given.allow(each("value") + Keys{"type", "coefficient", "partner"} +
                  (problem_.is_elasticity ? Keys{"value"} : Keys{}));
      const std::string& type = types[choose(given.require("type"), types)];
      if (type == "periodic") {
        if (given.name.empty()) given.refuse("Name the periodic group, as in [boundary.left].");
        given.allow({"type", "partner"});
        given.require("partner");
        problem_.mesh.periodic_sides.push_back(given);
        continue;
      }
      BoundaryInput boundary{given, type == "dirichlet", type == "pressure", {}, {}};
      Keys keys = type == "robin"        ? Keys{"value", "coefficient"}
                  : boundary.is_pressure ? Keys{"value"}
                                         : each("value");
      given.allow(keys + Keys{"type"});
      for (int c = 0; c < 3 && problem_.is_elasticity && boundary.is_dirichlet; ++c) {
        const Setting* value = given.find(keys[c]);
        boundary.is_free[c] = value && lower_case(value->value) == "free";
        if (boundary.is_free[c]) keys[c].clear();
      }
      boundary.data = values_.formulas(given, keys, variables(!boundary.is_dirichlet));
      problem_.boundaries.push_back(boundary);
    }
  }

  void time() const {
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
    time.scheme = problem_.is_elasticity
                      ? static_cast<int>(first_order.size()) +
                            choose(given, "scheme", second_order, /*generalized-alpha*/ 1)
                      : choose(given, "scheme", first_order, /*sdirk2*/ 9);
    const std::string& scheme = schemes[time.scheme];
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

  void eigen(int n_ranks) const {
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

  void solver() const {
    const Section given = section("solver");
    SolverInput& solver = problem_.solver;
    const Keys keys{"preconditioner", "tolerance", "max_iterations", "smoother_degree"};
    const bool takes_guess = !has("time") && !problem_.is_elasticity;
    given.allow(has("eigen") ? keys
                             : keys + Keys{"method", "max_newton_iterations", "restart"} +
                                   (takes_guess ? Keys{"guess"} : Keys{}));
    solver.method = SolverInput::Method(choose(given, "method", {"auto", "cg", "gmres", "direct"}));
    solver.preconditioner = SolverInput::Preconditioner(
        choose(given, "preconditioner", {"multigrid", "jacobi", "none"}));
    const Setting* preconditioner = given.find("preconditioner");
    if (preconditioner && solver.method == SolverInput::direct)
      preconditioner->refuse("The direct method takes no preconditioner. Remove one of the two.");
    solver.may_factorize = !preconditioner && solver.method == SolverInput::automatic;
    values_.read(given, "tolerance", solver.tolerance, 0, 1);
    values_.read(given, "max_iterations", solver.max_iterations, 1);
    values_.read(given, "max_newton_iterations", solver.max_newton_iterations, 1);
    values_.read(given, "restart", solver.restart, 1, 1000);
    values_.read(given, "smoother_degree", solver.smoother_degree, 1, 100);
    if (const Setting* guess = given.find("guess"))
      problem_.initial["initial"] = values_.formula(*guess, variables(false));
  }

  void adaptivity() const {
    const Section given = section("adaptivity");
    given.allow({"cycles", "strategy", "fraction"});
    if (has("adaptivity")) problem_.adaptivity.cycles_setting = given.require("cycles");
    values_.read(given, "cycles", problem_.adaptivity.cycles, 0, 100);
    problem_.adaptivity.is_uniform = choose(given, "strategy", {"kelly", "uniform"}) == 1;
    values_.read(given, "fraction", problem_.adaptivity.fraction, 0, 1);
  }

  void output() const {
    const Section given = section("output");
    OutputInput& output = problem_.output;
    if (const Setting* history = given.find("history"); history && !has("time"))
      history->refuse("It lists the probes in time, so it needs [time].");
    given.allow(Keys{"filename", "report"} + (has("eigen") ? Keys{} : each("exact")) +
                (has("time") ? Keys{"every", "history"} : Keys{}));
    if (const Setting* filename = given.find("filename")) output.filename = *filename;
    if (const Setting* report = given.find("report")) output.report = *report;
    values_.read(given, "every", output.every, 1);
    output.exact = values_.formulas(given, each("exact"), variables(false));
    const Section probes = section("probes");
    if (has("eigen") && has("probes")) probes.refuse("An eigenproblem takes no probes.");
    for (const Setting& probe : probes.options) output.probes.push_back(values_.numbers(probe));
    if (const Setting* history = given.find("history")) {
      if (output.probes.empty()) history->refuse("It lists the probes in time, so add [probes].");
      output.history = *history;
      if (const Setting* time = probes.find("time"); time && !problem_.is_elasticity)
        time->refuse("The history has a column of this name already. Rename the probe.");
    }
  }

  void lines() const {
    for (const Section& given : sections_) {
      if (given.kind != "line") continue;
      if (has("eigen")) given.refuse("An eigenproblem takes no lines.");
      given.allow({"from", "to", "points", "file"});
      LineInput& line = problem_.output.lines.emplace_back();
      line.section = given;
      line.from = values_.numbers(given.require("from"));
      line.to = values_.numbers(given.require("to"));
      if (line.from.values == line.to.values)
        line.to.setting.refuse("The line ends where it starts. For one point, use [probes].");
      for (const Numbers* end : {&line.from, &line.to})
        for (const double coordinate : end->values)
          if (std::abs(coordinate) > 1e150)
            end->setting.refuse("Keep each coordinate within 1e150.");
      values_.read(given, "points", line.n_points, 2, 1000000);
      line.file = given.require("file");
    }
  }

 private:
  Formulas material_data(const Section& given, const Keys& keys) const {
    Formulas data = values_.formulas(given, keys, variables(true));
    for (const auto& [key, formula] : data)
      if ((key == "capacity" || key == "density") &&
          (formula.expression.uses(variable_t) || formula.expression.uses(variable_u)))
        formula.setting.refuse("It may depend on x, y and z only.");
    return data;
  }

  bool has(const std::string& kind) const {
    return std::any_of(sections_.begin(), sections_.end(),
                       [&](const Section& section) { return section.kind == kind; });
  }

  /// An empty one if the file has none.
  Section section(const std::string& kind) const {
    for (const Section& section : sections_)
      if (section.kind == kind) return section;
    return {kind, "", problem_.path, {}};
  }

  /// The keys for all components.
  Keys each(const std::string& stem) const {
    if (!problem_.is_elasticity) return {stem};
    return {problem_.key(stem, 0), problem_.key(stem, 1), problem_.key(stem, 2)};
  }

  std::string variables(bool may_use_u) const {
    return std::string(has("time") ? "xyzt" : "xyz") +
           (may_use_u && !problem_.is_elasticity ? "u" : "");
  }

  const std::vector<Section>& sections_;
  Problem& problem_;
  Values values_;
};

}  // namespace

void Formula::refuse_at(int dim, const Variables& at, const std::string& demand) const {
  std::string place = fmt::format("({:g})", fmt::join(at.begin(), at.begin() + dim, ", "));
  if (expression.uses(variable_t)) place += fmt::format(" and t = {:g}", at[variable_t]);
  if (!expression.is_affine() || at[variable_u] != 0)
    place += fmt::format(" and u = {:g}", at[variable_u]);
  const double value = expression(at);
  setting.refuse(fmt::format("It is {:g} at {}, but must be {}.",
                             std::isnan(value) ? std::abs(value) : value, place, demand));
}

void Numbers::require_size(int dim) const {
  if (values.size() != static_cast<std::size_t>(dim))
    setting.refuse(fmt::format("Give {0} numbers for this {0}D mesh, with commas between.", dim));
}

Problem read_problem(const std::vector<Section>& sections, const std::string& path,
                     const std::vector<int>& degrees, int n_ranks) {
  check_titles(sections);
  Problem problem;
  problem.path = path;
  const Reader read(sections, problem);
  read.mesh();
  read.element(degrees);
  read.equation();
  read.boundaries();
  read.time();
  read.eigen(n_ranks);
  read.solver();
  read.adaptivity();
  read.output();
  read.lines();
  return problem;
}

void check_dimension(const Problem& problem, int dim) {
  for (const Numbers& probe : problem.output.probes) probe.require_size(dim);
  for (const LineInput& line : problem.output.lines)
    for (const Numbers* end : {&line.from, &line.to}) end->require_size(dim);
  if (dim == 3) {
    if (const Setting* plane = problem.equation_section.find("plane"))
      plane->refuse("The mesh is 3D. Remove this key.");
    return;
  }
  std::vector<const Formulas*> all{&problem.equation, &problem.initial, &problem.output.exact};
  for (const MaterialInput& material : problem.materials) all.push_back(&material.data);
  for (const BoundaryInput& boundary : problem.boundaries) all.push_back(&boundary.data);
  for (const Formulas* formulas : all)
    for (const char* key : {"source_z", "value_z", "exact_z", "initial_z", "initial_velocity_z"})
      if (const auto found = formulas->find(key);
          found != formulas->end() && !found->second.expression.is_zero())
        found->second.setting.refuse("The mesh is 2D. Remove this key.");
}

void check_simplices(const Problem& problem) {
  if (problem.degree > max_simplex_degree)
    problem.element_section.require("degree").refuse(
        fmt::format("Triangles and tetrahedra have the degrees 1 to {}. Lower it, or set "
                    "simplices = split in [mesh].",
                    max_simplex_degree));
  if (problem.adaptivity.refines_locally())
    problem.adaptivity.cycles_setting.refuse(
        "Triangles and tetrahedra cannot be refined locally, as they take no hanging nodes. Set "
        "strategy = uniform in [adaptivity], or simplices = split in [mesh].");
}

}  // namespace sumac::cli
