#include "sumac/space/mixed_space.h"

#include <fmt/format.h>

#include <algorithm>

#include "../mesh/mesh_state.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac {
namespace {

/// Kernels take the geometry, the materials and the boundary of all fields from the first.
bool are_alike_on_this_rank(const detail::MeshState& a, const detail::MeshState& b) {
  const detail::MeshArrays& x = *a.arrays();
  const detail::MeshArrays& y = *b.arrays();
  const auto is_same_face = [](const detail::BoundaryFace& f, const detail::BoundaryFace& g) {
    return f.cell == g.cell && f.face == g.face;
  };
  return x.fingerprint == y.fingerprint && x.materials == y.materials &&
         a.forest().is_users_triangulation == b.forest().is_users_triangulation &&
         a.forest().boundary_labels == b.forest().boundary_labels &&
         std::equal(x.boundary_faces.begin(), x.boundary_faces.end(), y.boundary_faces.begin(),
                    y.boundary_faces.end(), is_same_face);
}

}  // namespace

template <int dim>
MixedSpace<dim>::MixedSpace(std::vector<FunctionSpace<dim>> fields) : fields_(std::move(fields)) {
  if (n_fields() < 2 || n_fields() > detail::max_fields)
    throw UsageError(fmt::format("A MixedSpace takes from 2 to {} fields, but was given {}.",
                                 detail::max_fields, n_fields()));
  const auto arrays = std::make_shared<detail::SpaceArrays>();
  arrays->mesh = fields_[0].arrays()->mesh;
  std::vector<std::shared_ptr<const IndexMap>> blocks;
  for (const FunctionSpace<dim>& space : fields_) {
    const bool is_elsewhere = !are_alike_on_this_rank(space.mesh().state(), mesh().state());
    if (mpi::max(fields_[0].communicator(), is_elsewhere) > 0)
      throw UsageError(fmt::format(
          "Field {} of the MixedSpace is on another mesh than field 0. Make all spaces from one "
          "Mesh, once it is refined and moved and has its materials, or from one triangulation "
          "with one mapping.",
          blocks.size()));
    blocks.push_back(space.index_map());
    arrays->fields.push_back(space.arrays());
    if (space.is_discontinuous()) arrays->faces = space.arrays()->faces;
    arrays->degree = std::max(arrays->degree, space.degree());
    arrays->n_components += space.n_components();
  }
  arrays->index_map = std::make_shared<const IndexMap>(blocks);
  arrays_ = arrays;
}

template <int dim>
const FunctionSpace<dim>& MixedSpace<dim>::field(int i) const {
  if (i < 0 || i >= n_fields())
    throw UsageError(fmt::format("The MixedSpace has no field {}. Its fields count from 0 to {}.",
                                 i, n_fields() - 1));
  return fields_[i];
}

template class MixedSpace<2>;
template class MixedSpace<3>;

}  // namespace sumac
