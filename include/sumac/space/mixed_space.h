#pragma once

#include <memory>
#include <vector>

#include "sumac/space/function_space.h"

namespace sumac {

/// The unknowns of a coupled problem: two to eight fields on one mesh, each in a `FunctionSpace`
/// with its own degree, components and Dirichlet conditions. A vector of this space has a
/// `Vector::block` for each field. A space never changes, and is cheap to copy.
template <int dim>
class MixedSpace {
 public:
  /// Collective. Refuses spaces on different meshes.
  explicit MixedSpace(std::vector<FunctionSpace<dim>> fields);

  template <class... Others>
  MixedSpace(const FunctionSpace<dim>& first, const FunctionSpace<dim>& second,
             const Others&... others)
      : MixedSpace(std::vector<FunctionSpace<dim>>{first, second, others...}) {}

  int n_fields() const { return static_cast<int>(fields_.size()); }
  const FunctionSpace<dim>& field(int i) const;

  /// The number of DoFs of all fields together.
  GlobalIndex n_dofs() const { return index_map()->n_global(); }
  int n_components() const { return arrays_->n_components; }

  const Mesh<dim>& mesh() const { return fields_[0].mesh(); }
  MPI_Comm communicator() const { return index_map()->communicator(); }
  const std::shared_ptr<const IndexMap>& index_map() const { return arrays_->index_map; }

  /// \cond INTERNAL
  const std::shared_ptr<const detail::SpaceArrays>& arrays() const { return arrays_; }
  /// \endcond

 private:
  std::vector<FunctionSpace<dim>> fields_;
  std::shared_ptr<const detail::SpaceArrays> arrays_;
};

}  // namespace sumac
