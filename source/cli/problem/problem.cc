#include "problem/problem.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "problem/reader.h"
#include "text.h"

namespace sumac::cli {
namespace {

void check_titles(const std::vector<Section>& sections) {
  const Keys kinds{"mesh",     "element", "constants", "equation",  "material",
                   "boundary", "time",    "eigen",     "solver",    "adaptivity",
                   "output",   "probes",  "line",      "checkpoint"};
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
  read.checkpoint();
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
