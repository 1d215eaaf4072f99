#pragma once

#include <variant>

#include "sumac/mesh/mesh.h"

namespace sumac {

/// A mesh whose dimension is known only at run time. `std::visit` hands it to a template.
using AnyMesh = std::variant<Mesh<2>, Mesh<3>>;

/// Like `Mesh::read`, for a file of either dimension. Collective.
AnyMesh read_mesh(const std::string& path, Simplices simplices = Simplices::split,
                  MPI_Comm comm = MPI_COMM_WORLD);

}  // namespace sumac
