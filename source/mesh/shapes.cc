#include "shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// Half the side of the inner cube, which gives all cells of a ball a similar size.
constexpr double core = 1.0 / 3;

void add_face(CoarseMesh& mesh, CoarseMesh::Group& group, std::size_t cell, int face) {
  group.members.push_back(mesh.faces.size() >> (mesh.dim - 1));
  for (const int v : face_indices(mesh.dim, 2, face))
    mesh.faces.push_back(mesh.cells[(cell << mesh.dim) + v]);
}

std::array<std::size_t, 3> place_in(std::size_t index, const std::array<std::size_t, 3>& extent) {
  return {index % extent[0], index / extent[0] % extent[1], index / (extent[0] * extent[1])};
}

// Each ray blends linearly from the inner cube, which stays, to the sphere.
Point<3> onto_unit_ball(const Point<3>& x) {
  const double size = std::max({std::abs(x[0]), std::abs(x[1]), std::abs(x[2])});
  if (size <= core) return x;
  const double t = (size - core) / (1 - core);
  return ((1 - t) * core / size + t / norm(x)) * x;
}

}  // namespace

std::string box_side_name(int face) {
  return fmt::format("{}{}", "xyz"[face / 2], face % 2 ? "max" : "min");
}

CoarseMesh box_cells(int dim, const Point<3>& lower, const Point<3>& upper,
                     const std::array<int, 3>& counts) {
  std::array<std::size_t, 3> cells{1, 1, 1};
  std::array<std::size_t, 3> vertices{1, 1, 1};
  for (int d = 0; d < dim; ++d) {
    cells[d] = counts[d];
    vertices[d] = cells[d] + 1;
  }
  const std::size_t n_cells = cells[0] * cells[1] * cells[2];

  CoarseMesh mesh;
  mesh.dim = dim;
  for (std::size_t v = 0; v < vertices[0] * vertices[1] * vertices[2]; ++v)
    for (int d = 0; d < dim; ++d) {
      const std::size_t i = place_in(v, vertices)[d];
      mesh.vertices.push_back(i == cells[d] ? upper[d]
                                            : lower[d] + (upper[d] - lower[d]) * i / cells[d]);
    }
  for (std::size_t cell = 0; cell < n_cells; ++cell) {
    const auto [i, j, k] = place_in(cell, cells);
    for (int v = 0; v < 1 << dim; ++v) {
      const auto [di, dj, dk] = grid_place(v, 2);
      mesh.cells.push_back(i + di + vertices[0] * (j + dj + vertices[1] * (k + dk)));
    }
  }
  for (int face = 0; face < 2 * dim; ++face) {
    const int d = face / 2;
    CoarseMesh::Group side{face + 1, box_side_name(face), {}};
    for (std::size_t cell = 0; cell < n_cells; ++cell)
      if (place_in(cell, cells)[d] == face % 2 * (cells[d] - 1)) add_face(mesh, side, cell, face);
    mesh.boundaries.push_back(side);
  }
  return mesh;
}

CoarseMesh nested_cubes(int dim) {
  const int n_corners = 1 << dim;
  CoarseMesh mesh;
  mesh.dim = dim;
  for (const double size : {core, 1.0})
    for (const Point<3>& corner : grid_points(dim, {-size, size}))
      mesh.vertices.insert(mesh.vertices.end(), corner.entries, corner.entries + dim);
  mesh.cells.resize(n_corners);
  std::iota(mesh.cells.begin(), mesh.cells.end(), 0);

  CoarseMesh::Group surface{1, "surface", {}};
  for (int face = 0; face < 2 * dim; ++face) {
    const int bit = 1 << face / 2;
    const int side = face % 2 * bit;
    for (int v = 0; v < n_corners; ++v)
      mesh.cells.push_back((v & bit) == side ? n_corners + v : v ^ bit);
    add_face(mesh, surface, face + 1, face);
  }
  mesh.boundaries.push_back(surface);
  return mesh;
}

Point<3> BallMap::operator()(const Point<3>& x) const {
  return center + radius * onto_unit_ball(x);
}

}  // namespace sumac::detail
