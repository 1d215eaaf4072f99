#pragma once

#include "problem/problem.h"
#include "sumac/mesh/any_mesh.h"

namespace sumac::cli {

/// Collective. The mesh before its refinements.
AnyMesh make_mesh(const MeshInput& input, MPI_Comm comm);

/// The name by which the library knows a group that a section names, in any letter case. The kind
/// of the section says whether that is a material or a boundary. Only a Dirichlet section may name
/// a node group.
template <int dim>
std::string resolve_group(const Section& section, const std::string& name, const Mesh<dim>& mesh);

/// The variables at a point with `dim` coordinates.
Variables variables_at(int dim, const double* point, double time = 0, double u = 0);

}  // namespace sumac::cli
