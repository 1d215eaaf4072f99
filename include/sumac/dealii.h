#pragma once

// The way in for programs that already use deal.II. Include this header in a file without kernels,
// and hand the FunctionSpace, whose header needs neither deal.II nor Kokkos, to the file with them.

#if defined(KOKKOS_VERSION) && !defined(DEAL_II_VERSION_MAJOR) && \
    !defined(SUMAC_ALLOW_DEALII_WITH_KOKKOS)
#error \
    "This file includes both Kokkos and deal.II, which breaks as soon as deal.II is built on \
another Kokkos. Move the deal.II code to a file of its own, or define \
SUMAC_ALLOW_DEALII_WITH_KOKKOS if both use the same Kokkos."
#endif

#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/mapping.h>
#include <deal.II/lac/affine_constraints.h>

#include <vector>

#include "sumac/space/mixed_space.h"

namespace sumac {

/// The space of a `DoFHandler`, in any numbering. Collective.
///
/// - The element is `FE_Q` or `FE_DGQ` of degree 1 to 8 on its default nodes, or an `FESystem` of
///   equal ones.
/// - The triangulation is serial or `parallel::distributed`. Its boundary and material ids become
///   groups, with names such as "0".
/// - The mapping is `MappingCartesian`, `MappingQ` or derived from that.
/// - The constraints may be open or closed, and must cover the hanging nodes. A line without
///   entries is a Dirichlet condition, whose value is its inhomogeneity.
/// - `FE_DGQ` gives a discontinuous space, whose DoFs must have no constraints. The sides given to
///   `add_periodicity` are interior faces of it, and must be translates of each other.
///
/// The space copies what it needs to apply operators. Setting up multigrid, or an error indicator,
/// reads the triangulation again, and throws if that has changed.
template <int dim>
FunctionSpace<dim> from_dealii(const dealii::Mapping<dim>& mapping,
                               const dealii::DoFHandler<dim>& dof_handler,
                               const dealii::AffineConstraints<double>& constraints);

/// The same for an `FESystem` of several base elements, such as `FE_Q(2)^dim` and `FE_Q(1)`. Each
/// becomes a field, with all its copies as components. No constraint may tie two fields together.
template <int dim>
MixedSpace<dim> mixed_from_dealii(const dealii::Mapping<dim>& mapping,
                                  const dealii::DoFHandler<dim>& dof_handler,
                                  const dealii::AffineConstraints<double>& constraints);

/// For each owned entry of a sumac vector, its index in the `DoFHandler` that the space came from.
/// These are the DoFs that deal.II gives this rank, in another order. For a field of a `MixedSpace`
/// they are those of its block.
template <int dim>
const std::vector<GlobalIndex>& dealii_indices(const FunctionSpace<dim>& space);

}  // namespace sumac
