#include "mesh_measures.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "cell_shape.h"
#include "host_quadrature.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

template <int dim>
bool any_cell_is_cartesian(const MeshArrays& mesh) {
  const auto positions = grid_points(dim, element_nodes(mesh.mapping_degree));
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const CellShape<dim> shape(mesh.geometry_nodes.data(), mesh.family, mesh.mapping_degree, cell);
    if (shape.classify(positions.data()) == CellClass::cartesian) return true;
  }
  return false;
}

/// The geometry nodes at the two ends of each edge of a cell.
std::vector<std::pair<int, int>> ends_of_edges(ReferenceCell cell, int degree) {
  std::vector<std::pair<int, int>> ends;
  for (int b = 0; b < cell.n_vertices(); ++b)
    for (int a = 0; a < b; ++a) {
      // The numbers of neighboring vertices of a hypercube differ in one bit.
      const int bits = a ^ b;
      if (cell.is_simplex() || (bits & (bits - 1)) == 0)
        ends.emplace_back(cell.vertex_node(degree, a), cell.vertex_node(degree, b));
    }
  return ends;
}

/// The volume of this rank's cells with each material tag.
std::map<int, double> volumes_by_tag(const MeshArrays& mesh) {
  std::map<int, double> volumes;
  // The Jacobian's determinant has less than three times the mapping's degree.
  HostQuadrature quadrature(mesh, (3 * mesh.mapping_degree - 1) / 2);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    double& volume = volumes[mesh.materials[cell]];
    quadrature.on_cell(cell, [&](const double* /*point*/, double JxW) { volume += JxW; });
  }
  return volumes;
}

/// The area of this rank's faces in each boundary group.
std::vector<double> areas_by_group(const MeshArrays& mesh) {
  // The area of a bent face is no polynomial, and takes more points.
  HostQuadrature quadrature(mesh, std::max(7, 2 * mesh.mapping_degree));
  std::vector<double> of_faces(mesh.boundary_faces.size());
  std::vector<double> areas;
  for (const BoundaryGroup& group : mesh.boundary_groups) {
    double& area = areas.emplace_back();
    for (const LocalIndex face : group.faces) {
      double& of_face = of_faces[face];
      // An earlier group may have had this face too.
      if (of_face == 0)
        quadrature.on_face(face, [&](const double* /*point*/, double JxW) { of_face += JxW; });
      area += of_face;
    }
  }
  return areas;
}

}  // namespace

bool has_cartesian_cell(const MeshArrays& mesh) {
  if (mesh.cell().is_simplex()) return false;
  return mesh.dim == 2 ? any_cell_is_cartesian<2>(mesh) : any_cell_is_cartesian<3>(mesh);
}

EdgeLengths measure_edges(const MeshArrays& mesh, MPI_Comm comm) {
  const int dim = mesh.dim;
  const auto ends = ends_of_edges(mesh.cell(), mesh.mapping_degree);
  double least_square = HUGE_VAL;
  double largest_square = 0;
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const double* nodes = geometry_of(mesh, cell);
    for (const auto& [a, b] : ends) {
      double square = 0;
      for (int d = 0; d < dim; ++d) {
        const double step = nodes[b * dim + d] - nodes[a * dim + d];
        square += step * step;
      }
      least_square = std::min(least_square, square);
      largest_square = std::max(largest_square, square);
    }
  }
  return {std::sqrt(mpi::min(comm, least_square)), std::sqrt(mpi::max(comm, largest_square))};
}

MeshMeasures measure_groups(const MeshArrays& mesh, const std::vector<Group>& materials,
                            MPI_Comm comm) {
  MeshMeasures measures{0, areas_by_group(mesh), {}};
  std::map<int, double> volumes = volumes_by_tag(mesh);
  for (const auto& [tag, volume] : volumes) measures.volume += volume;
  for (const Group& group : materials) {
    double& volume = measures.materials.emplace_back();
    for (const int tag : group.labels) volume += volumes[tag];
  }
  measures.volume = mpi::sum(comm, measures.volume);
  for (std::vector<double>* list : {&measures.boundaries, &measures.materials})
    mpi::sum(comm, list->data(), static_cast<int>(list->size()));
  return measures;
}

}  // namespace sumac::detail
