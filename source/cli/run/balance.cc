#include "run/balance.h"

#include <limits>

#include "run/entries.h"
#include "run/parts.h"
#include "run/walls.h"
#include "sumac/base/log.h"
#include "sumac/fields/component_sums.h"

namespace sumac::cli {
namespace {

Components scaled(double factor, Components values) {
  // Adding zero keeps "-0" out of the report.
  for (double& value : values) value = factor * value + 0.0;
  return values;
}

/// Sets `portion` to the part of `whole` that falls to `weights`, out of `all_weights`.
void apportion(Vector<double>& portion, const Vector<double>& whole, const Vector<double>& weights,
               const Vector<double>& all_weights) {
  double* to = portion.view().data();
  const double* from = whole.view().data();
  const double* own = weights.view().data();
  const double* all = all_weights.view().data();
  Kokkos::parallel_for(
      "apportion", entries_of(portion),
      KOKKOS_LAMBDA(std::size_t i) { to[i] = own[i] > 0 ? from[i] * (own[i] / all[i]) : 0; });
}

void zero_where_firm(Vector<double>& vector, const Vector<double>& weights) {
  double* entries = vector.view().data();
  const double* own = weights.view().data();
  Kokkos::parallel_for(
      "zero_where_firm", entries_of(vector), KOKKOS_LAMBDA(std::size_t i) {
        entries[i] = own[i] == ResidualWeights::firm ? 0 : entries[i];
      });
}

/// Fills in `gross`, `leftover` and `rounding`, and overwrites `residual`.
void weigh_residual(const Residual<double>& stiffness, const Vector<double>& u,
                    const Vector<double>& all_weights, Vector<double>& residual, Balance& balance) {
  Vector<double> state(stiffness.index_map());
  Vector<double>& on_walls = state.block(0);
  apportion(on_walls, residual, all_weights, all_weights);
  balance.gross += sum_of_magnitudes(on_walls);
  residual.add(-1, on_walls);
  balance.leftover = sum_of_magnitudes(residual);

  // A flux stems from the difference between u on a wall and next to it.
  apportion(on_walls, u, all_weights, all_weights);
  if (on_walls.max_norm() == 0) return;
  residual = {};
  residual = rows_of_u(stiffness, state);
  apportion(on_walls, residual, all_weights, all_weights);
  balance.rounding = std::numeric_limits<double>::epsilon() * sum_of_magnitudes(on_walls);
}

void scale_forces(Balance& balance, double factor) {
  for (auto& group : balance.groups) group.second = scaled(factor, group.second);
  balance.net_source = scaled(factor, balance.net_source);
  if (balance.compliance) *balance.compliance *= factor;
  balance.term_sizes = scaled(factor, balance.term_sizes);
  for (double* sum : {&balance.gross, &balance.leftover, &balance.rounding}) *sum *= factor;
}

}  // namespace

Balance balance_of(Equation& equation, const Solution& solution) {
  const LogEvent event("fluxes");
  const Layout& layout = equation.layout;
  const Vector<double>& u = solution.u.block(0);
  const auto total = [&](const Vector<double>& vector) {
    return std::visit([&](const auto& space) { return component_sums(space, vector); },
                      equation.space);
  };
  equation.move_to(solution.time, u);
  const Residual<double> stiffness = stiffness_part(equation);
  Balance balance;
  ResidualWeights weights(equation, solution);
  Vector<double> all_weights = weights.dirichlet.clone();
  Vector<double> residual = rows_of_u(stiffness, solution.u);
  Vector<double> share(u.index_map());
  // The stresses sum to zero, which leaves the convection.
  const Components convected =
      layout.problem.has_convection ? total(residual) : Components(layout.n_components);

  // What leaves through each patch, and in the cells under a null pointer.
  std::map<const Patch*, Components> leaving;
  std::vector<const ReactionTerm*> stiff_walls;
  double work = 0;
  for (const ReactionTerm& reaction : equation.reaction_terms) {
    leaving[reaction.patch] = Components(layout.n_components);
    double& size = balance.term_sizes.emplace_back();
    const auto part = reaction_part(equation, reaction);
    if (!part) continue;
    part->evaluate_all_rows(share, u, solution.time);
    if (const auto own = weights.of(reaction)) {
      zero_where_firm(share, *own);
      all_weights.add(1, *own);
      stiff_walls.push_back(&reaction);
    }
    residual.add(1, share);
    leaving[reaction.patch] = total(share);
    size = sum_of_magnitudes(share);
    balance.gross += size;
    if (layout.problem.is_elasticity) work -= share.dot(u);
  }
  if (layout.problem.is_elasticity) balance.compliance = work;
  for (const Outlet& outlet : equation.outlets) {
    share = rows_of_u(outflow_part(equation, outlet), solution.u);
    residual.add(1, share);
    leaving[outlet.patch] = total(share);
    balance.gross += sum_of_magnitudes(share);
  }
  for (int c = 0; c < layout.n_components; ++c) leaving[nullptr][c] += convected[c];
  if (solution.rate) {
    mass_part(equation.cells, equation.inertia.as_factor())
        .evaluate_all_rows(share, solution.rate->block(0));
    residual.add(1, share);
    const Components stored = total(share);
    for (int c = 0; c < layout.n_components; ++c) leaving[nullptr][c] += stored[c];
  }
  balance.net_source = scaled(-1, leaving[nullptr]);

  // The weights are computed anew, since a vector for each of many walls would take much memory.
  for (const ReactionTerm* wall : stiff_walls) {
    if (const auto own = weights.of(*wall)) apportion(share, residual, *own, all_weights);
    leaving[wall->patch][0] -= total(share)[0];
  }
  for (const Patch& patch : layout.patches) {
    if (patch.input->is_dirichlet) {
      apportion(share, residual, weights.of(patch), all_weights);
      leaving[&patch] = scaled(-1, total(share));
    }
    // A flux is reported as it leaves, and a force as it acts on the body.
    balance.groups.emplace_back(patch.name,
                                scaled(layout.problem.is_vector() ? -1 : 1, leaving[&patch]));
  }

  weigh_residual(stiffness, u, all_weights, residual, balance);
  balance.dirichlet_spread = spread(u, &weights.dirichlet);
  scale_forces(balance, equation.stress_unit);
  return balance;
}

}  // namespace sumac::cli
