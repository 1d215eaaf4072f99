#include "run/nodal_values.h"

#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/detail/field.h"
#include "sumac/fields/detail/nodes.h"

namespace sumac::cli {

std::vector<LocalIndex> prescribed_dofs(const detail::SpaceArrays& space, const Patch& patch) {
  std::vector<LocalIndex> dofs;
  for (const LocalIndex dof : detail::owned_dirichlet_dofs(space, patch.where))
    if (!patch.input->is_free[dof % space.n_components]) dofs.push_back(dof);
  return dofs;
}

void interpolate(const detail::SpaceArrays& space, const Formula& formula, double time,
                 Vector<double>& u) {
  const DeviceFormula compiled(formula, space.mesh->dim);
  const auto at_nodes = [&](const double* points, std::size_t count, double* values) {
    compiled.values(time, points, count, values);
  };
  detail::interpolate(space, at_nodes, nullptr, u);
}

BoundaryValues::BoundaryValues(const Layout& layout, const detail::SpaceArrays& space)
    : dim_(layout.dim) {
  const LogEvent event("Dirichlet values");
  const int n = layout.n_components;
  std::vector<LocalIndex> dofs;
  std::vector<LocalIndex> zeros;
  std::vector<bool> is_taken(space.index_map->n_owned());
  // Of two patches that meet at a node, the later one gives its value.
  for (auto patch = layout.patches.rbegin(); patch != layout.patches.rend(); ++patch) {
    if (!patch->input->is_dirichlet) continue;
    std::vector<std::vector<LocalIndex>> by_component(n);
    for (const LocalIndex dof : prescribed_dofs(space, *patch)) {
      if (!is_taken[dof]) by_component[dof % n].push_back(dof);
      is_taken[dof] = true;
    }
    for (int c = 0; c < n; ++c) {
      const auto found = patch->input->data.find(layout.problem.key("value", c));
      const bool is_zero = found == patch->input->data.end() || found->second.expression.is_zero();
      if (!is_zero) {
        runs_.push_back({{found->second, dim_}, dofs.size(), by_component[c].size()});
        uses_time_ |= found->second.expression.uses(variable_t);
      }
      auto& list = is_zero ? zeros : dofs;
      list.insert(list.end(), by_component[c].begin(), by_component[c].end());
    }
  }

  std::vector<LocalIndex> nodes = dofs;
  for (LocalIndex& node : nodes) node /= n;
  if (!nodes.empty()) points_ = detail::OwnedNodes(space).coordinates(nodes);
  dofs.insert(dofs.end(), zeros.begin(), zeros.end());
  dofs_ = detail::upload("dirichlet_dofs", dofs);
  values_ = detail::DeviceArray<double>("dirichlet_values", dofs.size());
}

void BoundaryValues::apply(double time, Vector<double>& u) {
  const LogEvent event("Dirichlet values");
  if (!time_ || (uses_time_ && *time_ != time)) {
    mpi::fail_together(u.index_map()->communicator(), [&] {
      for (const auto& [formula, first, count] : runs_)
        formula.values(time, points_.data() + first * dim_, count, values_.data() + first);
    });
    time_ = time;
  }
  const LocalIndex* dofs = dofs_.data();
  const double* values = values_.data();
  double* entries = u.view().data();
  Kokkos::parallel_for(
      "dirichlet_values", detail::range(dofs_.size()),
      KOKKOS_LAMBDA(std::size_t i) { entries[dofs[i]] = values[i]; });
}

double BoundaryValues::count(const Vector<double>& u) const {
  return mpi::sum(u.index_map()->communicator(), static_cast<double>(dofs_.size()));
}

}  // namespace sumac::cli
