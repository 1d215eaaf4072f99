#pragma once

#include "problem/geometry.h"
#include "sumac/space/function_space.h"

namespace sumac::cli {

/// Some boundary faces, or a node group, under one condition.
struct Patch {
  std::string name;
  const BoundaryInput* input;
  BoundaryGroups where;
  /// False for a node group. That has a Dirichlet condition, and no integrals.
  bool has_faces = true;
  /// Whether another patch has some of these faces too, and so a part of their condition.
  bool shares_faces = false;
};

/// Which part of a problem holds where on a mesh.
struct Layout {
  /// Collective. Refuses unknown groups, and sections that contradict each other.
  template <int mesh_dim>
  Layout(const Problem& problem, const Mesh<mesh_dim>& mesh);

  const Problem& problem;
  int dim;
  int n_components;
  /// The data of the equation for each material tag, with the defaults that are not zero.
  std::map<int, Formulas> materials;
  /// The patches, in the order of their sections. `[boundary]` has one for each group that is left
  /// to it.
  std::vector<Patch> patches;
  /// In a flow, the groups with faces that no section covers.
  std::vector<std::string> open_groups;
  Dirichlet dirichlet;
  /// Whether some component has a Dirichlet condition.
  bool is_held = false;
};

/// Collective. Whether the conditions rule out constants, or rigid motions, on each part of the
/// mesh. Refuses a mechanism, except in an eigenproblem, where it only adds zero eigenvalues.
template <int dim>
bool is_anchored(const Layout& layout, const FunctionSpace<dim>& space);

}  // namespace sumac::cli
