#include "run/nodal_values.h"

#include "space/boundary_dofs.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/detail/host_fields.h"

namespace sumac::cli {

std::vector<LocalIndex> prescribed_dofs(const detail::SpaceArrays& space, const Patch& patch) {
  const std::size_t n = space.n_components;
  detail::FaceFlags is_selected(space.mesh->boundary_faces.size() * n);
  for (const LocalIndex face : patch.faces)
    for (std::size_t c = 0; c < n; ++c) is_selected[face * n + c] = !patch.input->is_free[c];
  const auto flags = detail::dofs_on_faces(space, is_selected);
  std::vector<LocalIndex> dofs;
  for (LocalIndex dof = 0; dof < space.index_map->n_owned(); ++dof)
    if (flags[dof]) dofs.push_back(dof);
  return dofs;
}

void interpolate(const detail::SpaceArrays& space, const Formula& formula, double time,
                 Vector<double>& u) {
  const int dim = space.mesh->dim;
  const auto points = detail::owned_node_coordinates(space);
  std::vector<double> values(space.index_map->n_owned());
  mpi::fail_together(space.index_map->communicator(), [&] {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = formula.finite_value(dim, variables_at(dim, &points[i * dim], time));
  });
  u.copy_from_host(values);
}

BoundaryValues::BoundaryValues(const Layout& layout, const detail::SpaceArrays& space)
    : dim_(layout.dim) {
  const int n = layout.n_components;
  std::map<LocalIndex, const Formula*> formulas;
  for (const Patch& patch : layout.patches) {
    if (!patch.input->is_dirichlet) continue;
    std::vector<const Formula*> by_component(n);
    for (int c = 0; c < n; ++c) {
      const auto found = patch.input->data.find(layout.problem.key("value", c));
      if (found == patch.input->data.end()) continue;
      by_component[c] = &found->second;
      uses_time_ |= found->second.expression.uses(variable_t);
    }
    for (const LocalIndex dof : prescribed_dofs(space, patch))
      formulas[dof] = by_component[dof % n];
  }

  const auto points = detail::owned_node_coordinates(space);
  std::vector<LocalIndex> dofs;
  for (const auto& [dof, formula] : formulas) {
    dofs.push_back(dof);
    nodes_.push_back({formula, variables_at(dim_, &points[std::size_t{dof} / n * dim_])});
  }
  dofs_ = detail::upload("dirichlet_dofs", dofs);
  values_ = detail::allocate<double>("dirichlet_values", dofs.size());
}

void BoundaryValues::apply(double time, Vector<double>& u) {
  if (!time_ || (uses_time_ && *time_ != time)) {
    std::vector<double> on_host;
    mpi::fail_together(u.index_map()->communicator(), [&] {
      for (auto [formula, at] : nodes_) {
        at[variable_t] = time;
        on_host.push_back(formula ? formula->finite_value(dim_, at) : 0);
      }
    });
    if (!on_host.empty())
      Kokkos::deep_copy(values_, detail::HostSpan<double>(on_host.data(), on_host.size()));
    time_ = time;
  }
  const LocalIndex* dofs = dofs_.data();
  const double* values = values_.data();
  double* entries = u.view().data();
  Kokkos::parallel_for(
      "dirichlet_values", detail::range(dofs_.size()),
      KOKKOS_LAMBDA(std::size_t i) { entries[dofs[i]] = values[i]; });
}

}  // namespace sumac::cli
