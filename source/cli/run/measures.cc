#include "run/measures.h"

#include "run/nodal_values.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/detail/host_fields.h"

namespace sumac::cli {

void measure_norms(const Problem& problem, const detail::SpaceArrays& space,
                   const std::vector<double>& local_values, double time, Results& results) {
  const detail::Integrals integrals = detail::integrate(space, local_values);
  results.l2_norm = integrals.l2_norm;
  results.h1_seminorm = integrals.h1_seminorm;
  results.integral = integrals.integral;
  if (problem.output.exact.empty()) return;

  const int dim = space.mesh->dim;
  std::vector<Formula> exact(space.n_components);
  for (int c = 0; c < space.n_components; ++c)
    if (const std::string key = problem.key("exact", c); problem.output.exact.count(key) > 0)
      exact[c] = problem.output.exact.at(key);
  const auto value = [&](const double* x, double* result) {
    for (const Formula& formula : exact)
      *result++ = formula.finite_value(dim, variables_at(dim, x, time));
  };
  const auto gradient = [&](const double* x, double* result) {
    for (const Formula& formula : exact)
      for (int d = 0; d < dim; ++d)
        *result++ = derivative(formula.expression, variables_at(dim, x, time), Variable(d));
  };
  const detail::Integrals errors = detail::integrate(space, local_values, value, gradient);
  results.l2_error = errors.l2_norm;
  results.h1_error = errors.h1_seminorm;
}

void measure_balance(const Layout& layout,
                     const std::shared_ptr<const detail::SpaceArrays>& free_space,
                     const Solution& solution, Results& results) {
  const int n = layout.n_components;
  const Vector<double>& u = solution.u;
  const auto total = [&](const std::vector<double>& entries, double sign) {
    Components sums(n);
    for (std::size_t dof = 0; dof < entries.size(); ++dof) sums[dof % n] += sign * entries[dof];
    mpi::sum(u.index_map()->communicator(), sums.data(), n);
    return sums;
  };
  // A flux is reported as it leaves, and a force as it acts on the body.
  const double sign = layout.problem.is_elasticity ? -1 : 1;

  Equation equation(layout, free_space);
  Vector<double> residual(u.index_map());
  Vector<double> stored(u.index_map());
  equation.residual(residual, solution.time, u);
  if (solution.rate) equation.mass().vmult_plain(stored, *solution.rate);
  residual.add(1, stored);

  std::map<const Patch*, Components> through;
  Vector<double> share(u.index_map());
  double work = 0;
  for (const Sink& sink : equation.sinks) {
    equation.share(share, sink, u);
    work -= share.dot(u);
    if (sink.patch) {
      through[sink.patch] = total(share.copy_to_host(), sign);
    } else {
      share.add(1, stored);
      results.net_source = total(share.copy_to_host(), -1);
    }
  }
  if (layout.problem.is_elasticity) results.compliance = work;

  // Dirichlet patches that meet at a node share its residual evenly.
  const std::vector<double> reactions = residual.copy_to_host();
  std::map<const Patch*, std::vector<LocalIndex>> dofs;
  std::vector<int> n_sharing(reactions.size());
  for (const Patch& patch : layout.patches)
    if (patch.input->is_dirichlet)
      for (const LocalIndex dof : dofs[&patch] = prescribed_dofs(*free_space, patch))
        ++n_sharing[dof];
  for (const Patch& patch : layout.patches) {
    if (patch.input->is_dirichlet) {
      std::vector<double> own(reactions.size());
      for (const LocalIndex dof : dofs[&patch]) own[dof] = reactions[dof] / n_sharing[dof];
      through[&patch] = total(own, -sign);
    }
    results.groups.emplace_back(patch.name, through[&patch]);
  }
}

}  // namespace sumac::cli
