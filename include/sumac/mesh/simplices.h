#pragma once

#include <cstdint>

namespace sumac {

/// What `Mesh::read` does with triangles and tetrahedra.
enum class Simplices : std::uint8_t {
  split,  ///< Each becomes three quadrilaterals or four hexahedra.
  keep    ///< They stay as they are, and kernels take a `SimplexElement`.
};

/// The highest degree of a space on triangles or tetrahedra.
inline constexpr int max_simplex_degree = 4;

}  // namespace sumac
