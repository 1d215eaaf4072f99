#include "run/measures.h"

#include "run/nodal_values.h"
#include "sumac/base/log.h"
#include "sumac/fields/detail/field.h"
#include "sumac/fields/detail/reactions.h"

namespace sumac::cli {
namespace {

Components scaled(double factor, Components values) {
  // Adding zero keeps "-0" out of the report.
  for (double& value : values) value = factor * value + 0.0;
  return values;
}

}  // namespace

void measure_norms(const Problem& problem, const detail::SpaceArrays& space,
                   const Vector<double>& u, double time, Results& results) {
  const detail::Integrals integrals = detail::integrate(space, u);
  results.l2_norm = integrals.l2_norm;
  results.h1_seminorm = integrals.h1_seminorm;
  results.integral = integrals.integral;
  if (problem.output.exact.empty()) return;

  const int dim = space.mesh->dim;
  const int n = space.n_components;
  std::vector<DeviceFormula> exact;
  for (int c = 0; c < n; ++c) {
    const auto found = problem.output.exact.find(problem.key("exact", c));
    exact.emplace_back(found == problem.output.exact.end() ? Formula() : found->second, dim);
  }
  const auto value = [&](const double* points, std::size_t count, double* values) {
    for (int c = 0; c < n; ++c) exact[c].values(time, points, count, values + c, n);
  };
  const auto gradient = [&](const double* points, std::size_t count, double* values) {
    for (int c = 0; c < n; ++c) exact[c].gradients(time, points, count, values + c * dim, n * dim);
  };
  const detail::Integrals errors = detail::integrate(space, u, value, gradient);
  results.l2_error = errors.l2_norm;
  results.h1_error = errors.h1_seminorm;
}

void measure_balance(Equation& equation, const Solution& solution, Results& results) {
  const LogEvent event("fluxes");
  const Layout& layout = equation.layout;
  const detail::SpaceArrays& space = *equation.cells->space;
  const Vector<double>& u = solution.u;
  // A flux is reported as it leaves, and a force as it acts on the body.
  const double sign = layout.problem.is_elasticity ? -1 : 1;

  Vector<double> residual(u.index_map());
  Vector<double> share(u.index_map());
  detail::apply_to_all_rows(*equation.at(solution.time, u).terms()[0], residual, u);
  const auto add_share = [&](const detail::Term<double>& term, const Vector<double>& source) {
    detail::apply_to_all_rows(term, share, source);
    residual.add(1, share);
    return detail::component_sums(space, share);
  };

  std::map<const Patch*, Components> through;
  double work = 0;
  for (const ReactionTerm& reaction : equation.reaction_terms) {
    const Components total =
        reaction.term ? add_share(*reaction.term, u) : Components(layout.n_components);
    if (reaction.term && layout.problem.is_elasticity) work -= share.dot(u);
    if (reaction.patch)
      through[reaction.patch] = scaled(sign, total);
    else
      results.net_source = scaled(-1, total);
  }
  if (layout.problem.is_elasticity) results.compliance = work;
  if (solution.rate) {
    const Components stored = add_share(*equation.mass().terms()[0], *solution.rate);
    for (int c = 0; c < layout.n_components; ++c) results.net_source[c] -= stored[c];
  }

  std::vector<std::vector<LocalIndex>> dofs;
  for (const Patch& patch : layout.patches)
    if (patch.input->is_dirichlet) dofs.push_back(prescribed_dofs(space, patch));
  const auto reactions = detail::component_sums(space, residual, dofs);
  auto next = reactions.begin();
  for (const Patch& patch : layout.patches)
    results.groups.emplace_back(
        patch.name, patch.input->is_dirichlet ? scaled(-sign, *next++) : through[&patch]);
}

}  // namespace sumac::cli
