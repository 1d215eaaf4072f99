#pragma once

// A function of the material can be tabulated on interior faces only if both sides agree on it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "interior_geometry.h"

namespace sumac::detail {

/// For each lane of a color of interior faces, the material of the outer cell.
template <class Number>
std::vector<int> outer_materials(const Domain<Number>& faces, const Color<Number>& color) {
  const MeshArrays& mesh = *faces.space->mesh;
  std::vector<int> tags;
  tags.reserve(color.mesh_cell.size());
  for (const FacePair& pair : pairs_of_lanes(faces, color))
    tags.push_back(faces.pairs->material(mesh, pair.outer));
  return tags;
}

template <class Number>
std::vector<int> inner_materials(const Domain<Number>& faces, const Color<Number>& color) {
  std::vector<int> tags;
  tags.reserve(color.mesh_cell.size());
  for (const LocalIndex cell : download(color.mesh_cell))
    tags.push_back(faces.space->mesh->materials[cell]);
  return tags;
}

[[noreturn]] inline void refuse_two_values(const double* point, std::size_t dim) {
  throw UsageError(fmt::format(
      "A function of the material has two values on the interior face at ({:g}). Give a function "
      "of the point alone, and ask face.inner() and face.outer() for their material().",
      fmt::join(point, point + dim, ", ")));
}

}  // namespace sumac::detail
