#include "support/meshes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mesh/mesh_state.h"
#include "mesh/tensor_grid.h"
#include "sumac/base/error.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using detail::resized;

template <int dim>
Mesh<dim> unit_box(const std::array<int, 3>& n_cells, MPI_Comm comm,
                   const std::array<bool, dim>& periodic = {}) {
  std::array<int, dim> counts{};
  std::copy_n(n_cells.begin(), dim, counts.begin());
  return Mesh<dim>::box({}, resized<dim>(Point<3>{1, 1, 1}), counts, periodic, comm);
}

template <int dim>
Point<dim> shear(const Point<dim>& x) {
  const Matrix<double, 3> a{Point<3>{1.2, 0.3, -0.2}, Point<3>{-0.1, 0.7, 0.4},
                            Point<3>{0.25, 0.1, 1.5}};
  return resized<dim>(a * resized<3>(x));
}

/// A smooth displacement with no symmetry.
template <int dim>
Point<dim> ripple(const Point<dim>& point) {
  const Point<3> padded = resized<3>(point);
  const auto [x, y, z] = padded.entries;
  return resized<dim>(0.05 * Point<3>{std::sin(2 * x + 3 * y + z), std::cos(3 * x - y + 2 * z),
                                      std::sin(1 + x + 2 * y - 3 * z)});
}

template <int dim>
Point<dim> bend(const Point<dim>& x) {
  return x + ripple(x);
}

/// Cartesian up to x = 1/4, then sheared, then multilinear, and from x = 3/4 on curved.
template <int dim>
Point<dim> mix(Point<dim> x) {
  const auto beyond = [&](double start) { return std::max(x[0] - start, 0.0); };
  x[1] += 0.3 * beyond(0.25) + 0.4 * beyond(0.5) * x[1] + beyond(0.75) * beyond(0.75);
  return x;
}

/// Pairs of unit cubes along x. The second of each sees their common face in another orientation.
detail::CoarseMesh rotated_pairs(int dim) {
  detail::CoarseMesh mesh;
  mesh.dim = dim;
  mesh.boundaries.push_back({1, "xmin", {}});
  for (int pair = 0; pair < (dim == 2 ? 4 : 8); ++pair) {
    const std::uint32_t first = mesh.vertices.size() / dim;
    for (int i = 0; i < 3; ++i)
      for (const Point<3>& x : detail::grid_points(dim - 1, {0, 1})) {
        const Point<3> vertex{1.0 * i, x[0] + 2 * pair, x[1]};
        mesh.vertices.insert(mesh.vertices.end(), vertex.entries, vertex.entries + dim);
      }
    const auto vertex_at = [&](int i, int j, int k) {
      return first + (i << (dim - 1)) + j + 2 * k;
    };
    for (int v = 0; v < 1 << dim; ++v) {
      const auto [i, j, k] = detail::grid_place(v, 2);
      mesh.cells.push_back(vertex_at(i, j, k));
      if (i == 0) mesh.faces.push_back(mesh.cells.back());
    }
    mesh.boundaries[0].members.push_back(pair);
    for (int v = 0; v < 1 << dim; ++v) {
      auto [i, j, k] = detail::grid_place(v, 2);
      for (int turn = 0; turn < pair % 4; ++turn) {
        int& other = dim == 2 ? i : k;
        j = 1 - std::exchange(other, j);
      }
      mesh.cells.push_back(pair < 4 ? vertex_at(1 + i, j, k) : vertex_at(2 - i, k, j));
    }
  }
  return mesh;
}

template <int dim>
Mesh<dim> rotated_mesh(bool hangs, MPI_Comm comm) {
  Mesh<dim> mesh(detail::make_mesh_state(rotated_pairs(dim), comm));
  if (hangs)
    mesh.refine_where([](const Point<dim>& x) {
      const int pair = static_cast<int>(x[1] / 2);
      return x[0] > 1 ? pair == 1 || pair == 6 : pair == 3 || pair == 4;
    });
  mesh.transform(bend<dim>);
  return mesh;
}

template <int dim>
Mesh<dim> hanging_mesh(MPI_Comm comm) {
  auto mesh = unit_box<dim>({2, 2, 2}, comm);
  mesh.refine_where([](const Point<dim>& x) { return norm(x) > 0.5; });
  return mesh;
}

}  // namespace

std::vector<std::string> ladder_names(int dim) {
  std::vector<std::string> names{"single_cell",
                                 "cube",
                                 "stretched",
                                 "sheared",
                                 "trilinear",
                                 "curved",
                                 "ball",
                                 "rotated_faces",
                                 "hanging",
                                 "hanging_curved",
                                 "hanging_rotated",
                                 "periodic",
                                 "hanging_periodic",
                                 "mixed",
                                 "tiny",
                                 "huge",
                                 "far_away",
                                 "nearly_affine"};
  if (dim == 3) names.emplace_back("twisted_ring");
  return names;
}

template <int dim>
Mesh<dim> ladder_mesh(const std::string& name, MPI_Comm comm) {
  using X = Point<dim>;
  const auto mapped = [](Mesh<dim> mesh, const std::function<X(const X&)>& map, int degree = 1) {
    mesh.transform(map, degree);
    return mesh;
  };
  const auto box = [&] { return unit_box<dim>({3, dim == 2 ? 5 : 3, 2}, comm); };

  if (name == "single_cell") return Mesh<dim>::cube(comm);
  if (name == "cube") return unit_box<dim>({3, 3, 3}, comm);
  if (name == "stretched")
    return mapped(box(), [](X x) {
      x[0] *= 4 * (1 + x[0]);
      x[1] *= 0.3;
      return x;
    });
  if (name == "sheared") return mapped(box(), shear<dim>);
  if (name == "trilinear") return mapped(box(), bend<dim>);
  if (name == "curved") return mapped(box(), bend<dim>, 3);
  if (name == "ball") return Mesh<dim>::ball({}, 1, 3, comm);
  if (name == "rotated_faces") return rotated_mesh<dim>(false, comm);
  if (name == "hanging") return hanging_mesh<dim>(comm);
  if (name == "hanging_curved") return mapped(hanging_mesh<dim>(comm), bend<dim>, 2);
  if (name == "hanging_rotated") return rotated_mesh<dim>(true, comm);
  if (name == "periodic") return unit_box<dim>({3, 3, 2}, comm, {true, dim == 3});
  if (name == "hanging_periodic") {
    auto mesh = unit_box<dim>({3, 3, 2}, comm, {true, true});
    mesh.refine_where([](const X& x) { return norm(x) < 0.4; });
    return mesh;
  }
  if (name == "mixed") return mapped(unit_box<dim>({4, 3, 2}, comm), mix<dim>, 2);
  if (name == "tiny") return mapped(box(), [](const X& x) { return 1e-10 * bend(x); });
  if (name == "huge") return mapped(box(), [](const X& x) { return 1e10 * bend(x); });
  if (name == "far_away")
    return mapped(box(), [](const X& x) {
      return resized<dim>(Point<3>{100, -70, 50}) + 4e-3 * bend(x);
    });
  if (name == "nearly_affine")
    return mapped(box(), [](const X& x) { return shear(x) + 2e-8 * ripple(x); });
  if (name == "twisted_ring") return Mesh<dim>::read(data_file("twisted_ring.msh"), comm);
  throw UsageError("The ladder has no mesh " + name + ".");
}

template Mesh<2> ladder_mesh<2>(const std::string&, MPI_Comm);
template Mesh<3> ladder_mesh<3>(const std::string&, MPI_Comm);

}  // namespace sumac::testing
