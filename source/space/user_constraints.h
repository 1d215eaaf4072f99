#pragma once

#include <vector>

#include "space_builder.h"

namespace sumac::detail {

/// A piece of a user's constraint: a weighted master or, without a master, the offset. The offset
/// comes first, and every constraint has one.
struct ConstraintTerm {
  static constexpr GlobalIndex no_master = -1;

  GlobalIndex dof;
  GlobalIndex master;
  double value;
};

/// Collective. The space with the user's constraints in the place of the mesh's own. `terms` are in
/// our global numbering, and may be for any rank's DoFs; if ranks disagree, the owner is right.
SpaceArrays constrain_as_given(const MeshState& mesh, int degree, int n_components, Nodes nodes,
                               const std::vector<ConstraintTerm>& terms);

}  // namespace sumac::detail
