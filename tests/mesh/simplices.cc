#include <fmt/format.h>

#include <map>
#include <set>

#include "base/exchange.h"
#include "mesh/joints.h"
#include "mesh/mesh_state.h"
#include "mesh/simplex_map.h"
#include "mesh/tensor_grid.h"
#include "space/cell_values.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/space/detail/coarsening.h"
#include "support/host_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

using detail::MeshArrays;
using detail::power;
using detail::resized;

template <class Check>
void in_2d_and_3d(const Check& check) {
  check(std::integral_constant<int, 2>());
  check(std::integral_constant<int, 3>());
}

/// A map of the unit box that is a polynomial of degree 2.
Point<3> warp(const Point<3>& x) {
  return x + 0.1 * Point<3>{x[1] * x[1] - x[0] * x[2], x[0] * x[1] + x[2] * x[2], x[2] * x[0]};
}

Point<3> point_of(const MeshArrays& mesh, std::size_t cell, const Point<3>& xi) {
  Point<3> x{};
  detail::SimplexMap(mesh.dim, mesh.mapping_degree, {xi})
      .write_points(detail::geometry_of(mesh, cell), x.entries);
  return x;
}

/// The box as a file with curved cells of `degree` would give it.
template <int dim>
Mesh<dim> warped_box(int n, int degree) {
  detail::CoarseMesh mesh = simplex_box_cells(dim, n);
  mesh.geometry_degree = degree;
  const detail::SimplexMap to_nodes(dim, 1, detail::simplex_nodes(dim, degree));
  std::vector<double> nodes(mesh.cell().n_nodes(degree) * dim);
  for (std::size_t first = 0; first < mesh.cells.size(); first += dim + 1) {
    std::array<double, 12> corners{};
    for (int v = 0; v <= dim; ++v)
      std::copy_n(&mesh.vertices[mesh.cells[first + v] * dim], dim, &corners[v * dim]);
    to_nodes.write_points(corners.data(), nodes.data());
    mesh.curved_nodes.insert(mesh.curved_nodes.end(), nodes.begin(), nodes.end());
  }
  for (auto* coordinates : {&mesh.vertices, &mesh.curved_nodes})
    for (std::size_t i = 0; i < coordinates->size(); i += dim) {
      Point<3> x{};
      std::copy_n(&(*coordinates)[i], dim, x.entries);
      std::copy_n(warp(x).entries, dim, &(*coordinates)[i]);
    }
  return Mesh<dim>(detail::make_mesh_state(mesh, MPI_COMM_WORLD));
}

/// The position of each node, by its global number. All cells of all ranks must agree on it.
std::map<GlobalIndex, Point<3>> node_positions(const detail::SpaceArrays& space) {
  struct Sighting {
    GlobalIndex node;
    Point<3> x;
  };
  const MeshArrays& mesh = *space.mesh;
  const auto nodes = detail::simplex_nodes(mesh.dim, space.degree);
  const detail::SimplexMap to_nodes(mesh.dim, mesh.mapping_degree, nodes);
  std::vector<double> coordinates(nodes.size() * mesh.dim);
  std::vector<Sighting> sightings;
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    to_nodes.write_points(detail::geometry_of(mesh, cell), coordinates.data());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      sightings.push_back({detail::global_node(space, space.cell_nodes(cell, i)), {}});
      std::copy_n(&coordinates[i * mesh.dim], mesh.dim, sightings.back().x.entries);
    }
  }
  std::map<GlobalIndex, Point<3>> positions;
  double disagreement = 0;
  for (const auto& [node, x] : detail::gather_all(MPI_COMM_WORLD, sightings))
    disagreement = std::max(disagreement, norm(positions.emplace(node, x).first->second - x));
  EXPECT_LT(disagreement, 1e-13);
  return positions;
}

TEST(Simplices, GiveEachNodeOnePositionOnAllLevels) {
  in_2d_and_3d([](auto dim) {
    // On three ranks, the two triangles leave one without cells.
    for (const auto& [n, level] : {std::pair{1, 0}, {3, 0}, {1, 1}, {2, 1}, {1, 3}}) {
      auto mesh = simplex_box<dim>(n);
      mesh.refine(level);
      EXPECT_TRUE(mesh.has_simplices());
      EXPECT_EQ(mesh.n_cells(), dim * (dim - 1) * power(n << level, dim));
      for (int degree = 1; degree <= 4; ++degree) {
        SCOPED_TRACE(fmt::format("n = {}, level {}, degree {}", n, level, degree));
        const FunctionSpace<dim> space(mesh, degree, 2);
        const int n_nodes = power((n << level) * degree + 1, dim);
        EXPECT_EQ(space.n_dofs(), 2 * n_nodes);
        EXPECT_EQ(node_positions(*space.arrays()).size(), n_nodes);
      }
    }
  });
}

TEST(Simplices, MeetInAllOrientations) {
  const auto orientations = detail::gather_all(
      MPI_COMM_WORLD, FunctionSpace<3>(simplex_box<3>(3), 4).arrays()->cell_nodes.orientations);
  EXPECT_EQ(std::set(orientations.begin(), orientations.end()).size(), 6U);
}

TEST(Simplices, FlagTheNodesOfDirichletGroups) {
  in_2d_and_3d([](auto dim) {
    auto mesh = simplex_box<dim>(2);
    for (int level = 0; level < 3; ++level, mesh.refine()) {
      EXPECT_EQ(global_count(mesh.arrays()->boundary_faces.size()),
                2 * dim * (dim - 1) * power(2 << level, dim - 1));
      const FunctionSpace<dim> fine(mesh, 3, dirichlet({"xmax", "ymin"}));
      for (const auto& space : {fine, detail::coarsen_degree(fine, 2)->space}) {
        const auto positions = node_positions(*space.arrays());
        for (LocalIndex node = 0; node < space.index_map()->n_local(); ++node) {
          const Point<3> x = positions.at(space.index_map()->to_global(node));
          EXPECT_EQ(space.arrays()->is_dirichlet[node] != 0, std::min(1 - x[0], x[1]) < 1e-13);
        }
      }
    }
  });
}

TEST(Simplices, ArePeriodicInSeveralDirections) {
  in_2d_and_3d([](auto dim) {
    for (const auto& [n, level] : {std::pair{1, 0}, {3, 0}, {1, 2}, {2, 1}}) {
      auto mesh = simplex_box<dim>(n);
      for (int d = 0; d < dim; ++d) {
        if (d == 1) mesh.refine(level);
        mesh.make_periodic(fmt::format("{}min", "xyz"[d]), fmt::format("{}max", "xyz"[d]));
      }
      EXPECT_EQ(global_count(mesh.arrays()->boundary_faces.size()), 0);
      for (const int degree : {1, 4}) {
        const FunctionSpace<dim> space(mesh, degree);
        const detail::Constraints& constraints = space.arrays()->constraints;
        const IndexMap& map = *space.index_map();
        const auto positions = node_positions(*space.arrays());
        std::size_t n_free = map.n_owned();
        EXPECT_EQ(constraints.masters.size(), constraints.nodes.size());
        for (std::size_t k = 0; k < constraints.nodes.size(); ++k) {
          n_free -= constraints.nodes[k] < map.n_owned();
          const Point<3> shift = positions.at(map.to_global(constraints.nodes[k])) -
                                 positions.at(map.to_global(constraints.masters[k]));
          for (const double s : shift.entries) EXPECT_NEAR(s, std::round(s), 1e-13);
        }
        EXPECT_EQ(global_count(n_free), power((n << level) * degree, dim));
      }
      if (const auto& whole = mesh.state().forest().roots->whole) {
        const auto joints = detail::find_joints(*whole);
        EXPECT_EQ(joints.size(), dim);
        for (const auto& joint : joints) EXPECT_EQ(norm(joint.points[0] - joint.points[1]), 1);
      }
    }
  });
}

TEST(Simplices, RefusePeriodicSidesThatDiffer) {
  auto warped = warped_box<3>(1, 2);
  expect_input_error("cannot be periodic", [&] { warped.make_periodic("xmin", "xmax"); });

  // The corners agree here, and only the middle of the edge on "xmax" is off.
  detail::CoarseMesh cells = simplex_box_cells(2, 1);
  cells.geometry_degree = 2;
  for (std::size_t first = 0; first < cells.cells.size(); first += 3)
    for (int node = 0; node < 6; ++node) {
      Point<2> x{};
      for (int v = 0; v < 3; ++v)
        for (int d = 0; d < 2; ++d)
          x[d] += 0.5 * detail::lattice_point(2, 2, node)[v] *
                  cells.vertices[2 * cells.cells[first + v] + d];
      cells.curved_nodes.push_back(x[0] == 1 && x[1] == 0.5 ? 1.1 : x[0]);
      cells.curved_nodes.push_back(x[1]);
    }
  Mesh<2> bulging(detail::make_mesh_state(cells, MPI_COMM_WORLD));
  expect_input_error("no free counterpart", [&] { bulging.make_periodic("xmin", "xmax"); });
  bulging.make_periodic("ymin", "ymax");
}

TEST(Simplices, KeepTheirCurvedShapeInTheirChildren) {
  in_2d_and_3d([](auto dim) {
    auto transformed = simplex_box<dim>(2);
    transformed.transform(
        [](const auto& x) { return resized<decltype(dim)::value>(warp(resized<3>(x))); }, 2);
    for (auto mesh : {transformed, warped_box<dim>(2, 2), warped_box<dim>(1, 5)}) {
      mesh.refine(2);
      const FunctionSpace<dim> space(mesh, 2);
      node_positions(*space.arrays());
      const auto coarse = detail::coarsen_mesh(space);
      const MeshArrays& parents = *coarse->space.mesh().arrays();
      const Point<3> xi{0.2, 0.3, dim == 3 ? 0.1 : 0};
      for (std::size_t cell = 0; cell < mesh.n_local_cells(); ++cell) {
        const int child = coarse->cells.child[cell];
        EXPECT_EQ(mesh.cell_id(cell).back(), '0' + child);
        if (coarse->cells.parent[cell] >= parents.n_cells) continue;
        const Point<3> in_parent = point_of(parents, coarse->cells.parent[cell],
                                            detail::in_parent_simplex(dim, child, xi));
        EXPECT_LT(norm(point_of(*mesh.arrays(), cell, xi) - in_parent), 1e-13);
      }
    }
  });
}

TEST(Simplices, AreCutAlongTheirShortestDiagonal) {
  detail::CoarseMesh cells = simplex_box_cells(3, 2);
  for (std::size_t i = 0; i < cells.vertices.size(); ++i)
    cells.vertices[i] += 0.05 * std::sin(i * i);
  const auto mesh = Mesh<3>(detail::make_mesh_state(cells, MPI_COMM_WORLD)).arrays();
  for (std::size_t cell = 0; cell < mesh->n_cells; ++cell) {
    const auto length = [&](const Point<3>& middle) {
      return norm(point_of(*mesh, cell, middle) -
                  point_of(*mesh, cell, Point<3>{0.5, 0.5, 0.5} - middle));
    };
    EXPECT_LE(length({0, 0.5, 0}), 1.00001 * std::min(length({0.5, 0, 0}), length({0, 0, 0.5})));
  }
}

TEST(Simplices, AverageOntoTheirAncestors) {
  const auto centers = [](const Mesh<3>& mesh) {
    std::vector<double> x;
    const auto arrays = mesh.arrays();
    for (std::size_t cell = 0; cell < arrays->n_cells; ++cell)
      x.push_back(dot(point_of(*arrays, cell, {0.25, 0.25, 0.25}), Point<3>{1, 2, 4}));
    return x;
  };
  const auto coarse = simplex_box<3>(2);
  auto fine = coarse;
  fine.refine(2);
  EXPECT_LT(max_difference(detail::average_onto(fine, coarse, centers(fine), 1), centers(coarse)),
            1e-13);
}

TEST(Simplices, ShareAVertexAtWhichTwoPartsTouch) {
  detail::CoarseMesh cells;
  cells.dim = 2;
  cells.family = detail::CellFamily::simplex;
  cells.vertices = {0, 0, 1, 0, 0, 1, -1, 0, 0, -1};
  cells.cells = {0, 1, 2, 3, 4, 0};
  Mesh<2> mesh(detail::make_mesh_state(cells, MPI_COMM_WORLD));
  mesh.refine();
  EXPECT_EQ(FunctionSpace<2>(mesh, 2).n_dofs(), 2 * 15 - 1);
  if (const auto& whole = mesh.state().forest().roots->whole) {
    const auto joints = detail::find_joints(*whole);
    ASSERT_EQ(joints.size(), 1U);
    EXPECT_EQ(norm(joints[0].points[0]), 0);
  }
}

TEST(Simplices, RefuseWhatTheyCannotDo) {
  auto mesh = simplex_box<2>(1);
  expect_input_error("from 1 to 4 on triangles", [&] { FunctionSpace<2>(mesh, 5); });
  expect_input_error("Simplices::split",
                     [&] { mesh.refine_where([](const Point<2>& x) { return x[0] < x[1]; }); });
  std::vector<Mark> marks;
  for (std::size_t cell = 0; cell < mesh.n_local_cells(); ++cell)
    marks.push_back(mesh.cell_id(cell) == "0:" ? Mark::refine : Mark::keep);
  expect_input_error("cannot be refined locally", [&] { mesh.adapt(marks); });
  mesh.adapt(std::vector(marks.size(), Mark::refine));
  EXPECT_EQ(mesh.n_cells(), 8);

  for (const int degree : {1, 2}) {
    auto folded = mesh;
    folded.transform([](const Point<2>& x) { return Point<2>{x[0] * (1.2 - x[0]), x[1]}; }, degree);
    expect_input_error("inverted or degenerate", [&] { folded.arrays(); });
  }
}

}  // namespace
}  // namespace sumac::testing
