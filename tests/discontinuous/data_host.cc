#include <set>

#include "mesh/cell_map.h"
#include "sumac/matrix_free/face_data_host.h"
#include "support/host_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// Calls `visit(host, face)` for each face of a `Boundary` or of `InteriorFaces`.
template <class Faces, class Visit>
void for_each_host_face(const Faces& faces, const Visit& visit) {
  for (std::size_t color = 0; color < faces.n_colors(); ++color) {
    const auto host = copy_mf_data_to_host(faces.get_data(color));
    for (std::size_t face = 0; face < host.n_faces; ++face) visit(host, face);
  }
}

/// Checks one side of a face against the map of its cell, by which points are located. Returns the
/// flux of x through the face and out of that cell.
template <int dim>
double check_side(const detail::MeshArrays& mesh, const FaceDataHost<dim, double>& host,
                  std::size_t face, int side) {
  const detail::MappingBasis basis(mesh);
  const detail::CellMap map(mesh, basis, host.mesh_cell(face, side));
  const int number = host.face_number(face, side);
  double flux = 0;
  for (int q = 0; q < host.n_q_points; ++q) {
    const Point<3> x = detail::resized<3>(host.q_points(face, q));
    const Point<3> xi = map.invert(x).value_or(Point<3>{NAN, NAN, NAN});
    EXPECT_NEAR(xi[number / 2], number % 2, 1e-11);
    const Point<3> outward = (number % 2 == 1 ? 1.0 : -1.0) * inverse(map(xi).jacobian)[number / 2];
    const Point<3> normal = (side == 0 ? 1.0 : -1.0) * detail::resized<3>(host.normals(face, q));
    EXPECT_LT(norm(normal - outward / norm(outward)), 1e-11);
    EXPECT_NEAR(host.cell_size(face, side, q), 1 / norm(outward), 1e-11);
    flux += dot(x, normal) * host.JxW(face, q);
  }
  return flux;
}

/// By Gauss's theorem, the flux of x out of a cell is `dim` times its volume.
template <class Element>
void check_faces_enclose_cells(const Mesh<Element::dim>& mesh) {
  const detail::MeshArrays& arrays = *mesh.arrays();
  const MatrixFree<Element> matrix_free(discontinuous_space(mesh, Element::degree),
                                        {update_everything});
  std::vector<double> balance(arrays.n_cells);
  std::vector<std::set<int>> faces_seen(arrays.n_cells);
  const auto add_face = [&](const FaceDataHost<Element::dim, double>& host, std::size_t face) {
    for (int side = 0; side < host.n_sides; ++side) {
      balance[host.mesh_cell(face, side)] += check_side(arrays, host, face, side);
      faces_seen[host.mesh_cell(face, side)].insert(host.face_number(face, side));
    }
  };
  for_each_host_face(Boundary(matrix_free), add_face);
  for_each_host_face(InteriorFaces(matrix_free), add_face);
  EXPECT_THAT(faces_seen, ::testing::Each(::testing::SizeIs(2 * Element::dim)));

  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto host = copy_mf_data_to_host(matrix_free.get_data(color));
    for (std::size_t cell = 0; cell < host.n_cells; ++cell) {
      for (int q = 0; q < host.n_q_points; ++q)
        balance[host.mesh_cell(cell)] -= Element::dim * host.JxW(cell, q);
      for (int i = 0; i < host.dofs_per_cell; ++i)
        EXPECT_EQ(host.local_to_global(cell, i), host.mesh_cell(cell) * host.dofs_per_cell + i);
    }
  }
  EXPECT_THAT(balance, ::testing::Each(::testing::DoubleNear(0, 1e-13)));
}

TEST(FaceDataHost, FacesEncloseTheirCells) {
  for (const char* name : {"sheared", "hanging", "hanging_curved", "hanging_rotated"}) {
    SCOPED_TRACE(name);
    check_faces_enclose_cells<DiscontinuousElement<2, 2>>(ladder_mesh<2>(name, MPI_COMM_SELF));
    check_faces_enclose_cells<DiscontinuousElement<3, 2>>(ladder_mesh<3>(name, MPI_COMM_SELF));
  }
}

TEST(FaceDataHost, EachFaceIsOnOneRankWithTheSizesOfBothCells) {
  auto mesh = Mesh<2>::box({0, 0}, {4, 1}, {4, 2}, {true, false});
  mesh.refine_where([](const Point<2>& x) { return x[0] < 1; });
  const MatrixFree<DiscontinuousElement<2, 2>> matrix_free(discontinuous_space(mesh, 2),
                                                           {update_everything});
  double length = 0;
  std::size_t n_hanging = 0;
  std::size_t n_between_ranks = 0;
  for_each_host_face(
      InteriorFaces(matrix_free), [&](const FaceDataHost<2, double>& host, std::size_t face) {
        check_side(*mesh.arrays(), host, face, 0);
        for (int q = 0; q < host.n_q_points; ++q) length += host.JxW(face, q);
        // The size of the cell that lies a short step along the normal.
        const Point<2> normal = host.normals(face, 0);
        const double x = std::fmod(4 + host.q_points(face, 0)[0] + 0.01 * normal[0], 4);
        const double size = (x < 1 ? 0.5 : 1) * (std::abs(normal[0]) > 0.5 ? 1 : 0.5);
        EXPECT_NEAR(host.cell_size(face, 1, 0), size, 1e-14);
        EXPECT_EQ(host.face_number(face, 1), host.face_number(face, 0) ^ 1);
        n_hanging += size > 1.5 * host.cell_size(face, 0, 0) ? 1 : 0;
        if (host.mesh_cell(face, 1) == FaceDataHost<2, double>::on_other_rank)
          ++n_between_ranks;
        else
          EXPECT_LT(host.mesh_cell(face, 1), mesh.n_local_cells());
      });
  EXPECT_NEAR(mpi::sum(MPI_COMM_WORLD, length), 5 + 4 + 2, 1e-13);
  EXPECT_EQ(global_count(n_hanging), 8);
  EXPECT_EQ(global_count(n_between_ranks) > 0, mpi::size(MPI_COMM_WORLD) > 1);
}

TEST(FaceDataHost, TheBoundaryOfTrianglesHasOutwardNormals) {
  const MatrixFree<SimplexElement<2, 1, 1, 2, float>> matrix_free(
      FunctionSpace<2>(simplex_box<2>(2), 1));
  double flux = 0;
  for_each_host_face(
      Boundary(matrix_free), [&](const FaceDataHost<2, float>& host, std::size_t face) {
        for (int q = 0; q < host.n_q_points; ++q) {
          flux += dot(host.q_points(face, q), host.normals(face, q)) * host.JxW(face, q);
          EXPECT_NEAR(host.cell_size(face, 0, q), 0.5, 1e-6);
        }
      });
  EXPECT_NEAR(mpi::sum(MPI_COMM_WORLD, flux), 2, 1e-6);
}

TEST(FaceDataHost, WhatIsNotThereIsRefused) {
  using Plain = DiscontinuousElement<2, 2>;
  const auto space = discontinuous_space(ladder_mesh<2>("cube", MPI_COMM_SELF), 2);
  const InteriorFaces faces(MatrixFree<Plain>(space, {update_JxW_values}));
  const auto data = faces.get_data(0);
  EXPECT_THAT(message_of<UsageError>([&] { copy_mf_data_to_host(data).q_points(0, 0); }),
              HasSubstr("update_quadrature_points"));
  EXPECT_THAT(message_of<UsageError>([&] { copy_mf_data_to_host(data, update_quadrature_points); }),
              HasSubstr("update_quadrature_points"));
  const Data<Plain>& as_cells = data;
  EXPECT_THAT(message_of<UsageError>([&] { copy_mf_data_to_host(as_cells); }),
              HasSubstr("FaceData"));
}

}  // namespace
}  // namespace sumac::testing
