#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sumac/io/vtu_options.h"
#include "sumac/linalg/vector.h"
#include "sumac/mesh/mesh.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

struct NamedField {
  std::string name;
  std::shared_ptr<const SpaceArrays> space;
  /// The field's vector, with its ghosts and constrained entries set by `complete`.
  std::shared_ptr<const Vector<double>> values;
};

/// Collective. Writes the mesh, its materials and the fields as one VTU file of Lagrange cells,
/// whose order is the highest degree among the mapping and the fields. The file appears whole or
/// not at all, and only rank 0 needs to reach it.
template <int dim>
void write_vtu(const std::string& path, const Mesh<dim>& mesh,
               const std::vector<NamedField>& fields, std::optional<double> time = {},
               const VtuOptions& options = {});

}  // namespace sumac::detail
