#pragma once

#include <memory>
#include <utility>

#include "sumac/base/index_map.h"
#include "sumac/mesh/boundary_groups.h"
#include "sumac/mesh/mesh.h"
#include "sumac/space/detail/space_arrays.h"
#include "sumac/space/dirichlet.h"

namespace sumac {

/// Continuous Lagrange elements, with the constraints that hanging nodes, periodicity and Dirichlet
/// conditions impose. Quadrilaterals and hexahedra have Gauss-Lobatto nodes. Triangles and
/// tetrahedra have equally spaced ones, and a degree up to 4. A space never changes, and is cheap
/// to copy. `discontinuous_space` makes one whose cells share no nodes.
///
/// Spaces with the same mesh, degree and number of components share a vector layout, whatever
/// their Dirichlet conditions.
template <int dim>
class FunctionSpace {
 public:
  static constexpr int max_degree = 8;

  /// A scalar space. Collective.
  FunctionSpace(const Mesh<dim>& mesh, int degree, const Dirichlet& dirichlet = {})
      : FunctionSpace(mesh, degree, 1, dirichlet) {}

  /// A space whose functions have `n_components` values at each point. Collective.
  FunctionSpace(const Mesh<dim>& mesh, int degree, int n_components,
                const Dirichlet& dirichlet = {});

  /// The number of DoFs on all ranks, with all components and the constrained ones.
  GlobalIndex n_dofs() const { return arrays_->index_map->n_global(); }
  int degree() const { return arrays_->degree; }
  int n_components() const { return arrays_->n_components; }
  bool is_discontinuous() const { return arrays_->is_discontinuous(); }
  const Mesh<dim>& mesh() const { return mesh_; }
  MPI_Comm communicator() const { return arrays_->index_map->communicator(); }
  /// The layout of this space's vectors.
  const std::shared_ptr<const IndexMap>& index_map() const { return arrays_->index_map; }

  /// \cond INTERNAL
  /// Empty for a space from deal.II.
  const Dirichlet& dirichlet() const { return dirichlet_; }
  /// This rank's nodes and constraints as plain arrays.
  const std::shared_ptr<const detail::SpaceArrays>& arrays() const { return arrays_; }
  FunctionSpace(Mesh<dim> mesh, std::shared_ptr<const detail::SpaceArrays> arrays,
                Dirichlet dirichlet = {})
      : mesh_(std::move(mesh)), dirichlet_(std::move(dirichlet)), arrays_(std::move(arrays)) {}
  /// \endcond

 private:
  Mesh<dim> mesh_;
  Dirichlet dirichlet_;
  std::shared_ptr<const detail::SpaceArrays> arrays_;
};

/// Discontinuous Lagrange elements on quadrilaterals or hexahedra: each cell has nodes of its own.
/// Terms on the interior faces couple the cells, and those on the boundary impose its conditions.
/// Collective.
template <int dim>
FunctionSpace<dim> discontinuous_space(const Mesh<dim>& mesh, int degree, int n_components = 1);

}  // namespace sumac
