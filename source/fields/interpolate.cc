#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "sumac/fields/detail/field.h"
#include "sumac/fields/detail/nodes.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// Copies `values[positions[i]]` to `u[dofs[i]]`, where a null list stands for i itself.
template <class Number>
struct CopyNodalValues {
  const double* values;
  const LocalIndex* positions;
  const LocalIndex* dofs;
  Number* u;

  SUMAC_FUNCTION Number value(std::size_t i) const {
    return static_cast<Number>(values[positions ? positions[i] : i]);
  }
  SUMAC_FUNCTION void operator()(std::size_t i) const { u[dofs ? dofs[i] : i] = value(i); }
};

template <class Number>
struct FindNotFinite {
  CopyNodalValues<Number> copy;
  Number largest;

  SUMAC_FUNCTION void operator()(std::size_t i, std::size_t& first) const {
    const Number value = copy.value(i);
    if (!(value >= -largest && value <= largest) && i < first) first = i;
  }
};

void refuse_discontinuous_space(const SpaceArrays& space) {
  if (space.is_discontinuous())
    throw UsageError(
        "A discontinuous space has no Dirichlet DoFs. Impose its boundary values weakly, by a term "
        "such as weak_dirichlet, upwind_inflow or boundary_physics.");
}

}  // namespace

void require_dirichlet_dofs(const SpaceArrays& space, const BoundaryGroups& groups,
                            std::size_t n_found) {
  refuse_discontinuous_space(space);
  if (!groups.names().empty() && mpi::max(space.index_map->communicator(), n_found) == 0)
    throw UsageError(
        fmt::format("The space has no Dirichlet condition on \"{}\". Name it in "
                    "sumac::dirichlet when you make the FunctionSpace.",
                    fmt::join(groups.names(), "\", \"")));
}

template <class Number>
void interpolate(const SpaceArrays& space, const PointFunction& function,
                 const std::vector<LocalIndex>* dofs, Vector<Number>& u) {
  const LogEvent event("interpolate");
  u.require_layout(*space.index_map, "The vector");
  const std::size_t dim = space.mesh->dim;
  const std::size_t n = space.n_components;
  const std::size_t count = dofs ? dofs->size() : space.index_map->n_owned();

  // The function runs once for each node, and `positions` says where each DoF is in its results.
  std::vector<LocalIndex> nodes;
  std::vector<LocalIndex> positions;
  for (std::size_t i = 0; dofs && i < count; ++i) {
    const LocalIndex dof = (*dofs)[i];
    if (nodes.empty() || nodes.back() != dof / n) nodes.push_back(dof / n);
    positions.push_back((nodes.size() - 1) * n + dof % n);
  }
  const auto points = dofs ? OwnedNodes(space).coordinates(nodes) : OwnedNodes(space).coordinates();
  const auto values = allocate<double>("nodal_values", points.size() / dim * n);
  const auto from = borrow("positions", positions);
  const auto to = dofs ? borrow("dofs", *dofs) : DeviceArray<const LocalIndex>();
  const CopyNodalValues<Number> copy{values.data(), dofs ? from.data() : nullptr, to.data(),
                                     u.view().data()};

  mpi::fail_together(space.index_map->communicator(), [&] {
    if (count == 0) return;
    function(points.data(), points.size() / dim, values.data());
    std::size_t fault = 0;
    Kokkos::parallel_reduce("find_not_finite", range(count),
                            FindNotFinite<Number>{copy, std::numeric_limits<Number>::max()},
                            Kokkos::Min<std::size_t>(fault));
    if (fault >= count) return;
    const std::size_t position = dofs ? positions[fault] : fault;
    const double value = download(DeviceArray<const double>(values.data() + position, 1))[0];
    const auto point = download(DeviceArray<const double>(points.data() + position / n * dim, dim));
    throw InputError(fmt::format("The function is {} at ({:g}). It must be finite at each node.",
                                 static_cast<Number>(value), fmt::join(point, ", ")));
  });
  for_each_entry("copy_nodal_values", count, copy);
  ExecutionSpace().fence();
}

template <class Number>
void set_stored_dirichlet_values(const SpaceArrays& space, Vector<Number>& u) {
  u.require_layout(*space.index_map, "The vector");
  refuse_discontinuous_space(space);
  if (!space.is_from_dealii)
    throw UsageError(
        "Only a space from deal.II knows its Dirichlet values. Pass the groups and a "
        "function to set_dirichlet_values.");
  const std::vector<LocalIndex> found = owned_dirichlet_dofs(space);
  std::vector<double> stored(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) stored[i] = space.dirichlet_values[found[i]];
  const auto dofs = borrow("dofs", found);
  const auto values = borrow("nodal_values", stored);
  for_each_entry("copy_nodal_values", found.size(),
                 CopyNodalValues<Number>{values.data(), nullptr, dofs.data(), u.view().data()});
  ExecutionSpace().fence();
}

template void interpolate(const SpaceArrays&, const PointFunction&, const std::vector<LocalIndex>*,
                          Vector<double>&);
template void interpolate(const SpaceArrays&, const PointFunction&, const std::vector<LocalIndex>*,
                          Vector<float>&);
template void set_stored_dirichlet_values(const SpaceArrays&, Vector<double>&);
template void set_stored_dirichlet_values(const SpaceArrays&, Vector<float>&);

}  // namespace sumac::detail
