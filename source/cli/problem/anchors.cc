// Checks that a steady problem has a unique solution: tells the library where its terms support u,
// and asks which constants or rigid motions are left free.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "problem/layout.h"
#include "sumac/base/log.h"
#include "sumac/space/free_motion.h"

namespace sumac::cli {
namespace {

/// Whether the terms without a gradient change when a constant is added to u.
bool ties_down(const Formulas& data, Variables at) {
  for (const auto& [key, formula] : data) {
    const Expression& term = formula.expression;
    if (key == "diffusivity") continue;
    at[variable_u] = 0;
    const double at_zero = term(at);
    at[variable_u] = 1;
    if (!term.is_affine() || term(at) != at_zero || (key == "coefficient" && at_zero != 0))
      return true;
  }
  return false;
}

/// Whether `ties_down` can be true anywhere.
bool may_tie_down(const Formulas& data) {
  return std::any_of(data.begin(), data.end(), [](const auto& entry) {
    const auto& [key, formula] = entry;
    return key == "coefficient" ? !formula.expression.is_zero()
                                : key != "diffusivity" && formula.expression.uses(variable_u);
  });
}

template <int dim>
Supports<dim> supports_of(const Layout& layout) {
  const auto where_tied = [](const Formulas& data) {
    return [&data](const Point<dim>& x) { return ties_down(data, variables_at(dim, x.entries)); };
  };
  Supports<dim> supports;
  for (const Patch& patch : layout.patches)
    if (!patch.input->is_dirichlet && may_tie_down(patch.input->data))
      supports.faces.push_back({patch.where, where_tied(patch.input->data)});
  for (const auto& [tag, data] : layout.materials)
    if (may_tie_down(data)) supports.cells.push_back({tag, where_tied(data)});
  return supports;
}

}  // namespace

template <int dim>
bool is_anchored(const Layout& layout, const FunctionSpace<dim>& space) {
  const LogEvent event("anchors");
  const Problem& problem = layout.problem;
  const auto motion = find_free_motion(
      space, problem.is_vector() ? Motions::rigid : Motions::constants, supports_of<dim>(layout));
  if (motion && motion->is_mechanism && !problem.eigen)
    problem.mesh.source.refuse(fmt::format(
        "The mesh is a mechanism, so there is no unique solution: parts that share only a {} can "
        "turn against each other. One that can move has such a joint at ({:.9g}). Join the parts "
        "along "
        "{}, or hold each with a dirichlet boundary.",
        dim == 2 ? "vertex" : "vertex or an edge",
        fmt::join(motion->point.entries, motion->point.entries + dim, ", "),
        dim == 2 ? "an edge" : "a face"));
  return !motion;
}

template bool is_anchored(const Layout&, const FunctionSpace<2>&);
template bool is_anchored(const Layout&, const FunctionSpace<3>&);

}  // namespace sumac::cli
