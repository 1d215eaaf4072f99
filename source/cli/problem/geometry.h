#pragma once

#include <functional>
#include <variant>

#include "mesh/mesh_state.h"
#include "mesh/tensor_grid.h"
#include "problem/problem.h"

namespace sumac::cli {

using AnyMesh = std::variant<Mesh<2>, Mesh<3>>;

/// Collective. The mesh before its refinements.
AnyMesh make_mesh(const MeshInput& input, MPI_Comm comm);

/// The name by which the library knows a group that a section names, in any letter case.
std::string resolve_group(const Section& section, const std::string& name,
                          const std::vector<detail::Group>& groups);

/// The variables at a point with `dim` coordinates.
Variables variables_at(int dim, const double* point, double time = 0, double u = 0);

/// The box around a mesh.
struct Bounds {
  /// Collective.
  Bounds(const detail::MeshArrays& mesh, MPI_Comm comm);

  double diameter() const { return norm(upper - lower); }

  Point<3> lower{};
  Point<3> upper{};
};

/// Gauss points on the host, for one cell or boundary face at a time.
class HostQuadrature {
 public:
  using Visit = std::function<void(const double* point, double JxW)>;

  HostQuadrature(const detail::MeshArrays& mesh, int n_points_1d);

  void on_cell(std::size_t cell, const Visit& visit);
  /// `position` is that in `MeshArrays::boundary_faces`.
  void on_face(std::size_t position, const Visit& visit);

 private:
  const detail::MeshArrays& mesh_;
  std::vector<double> cell_weights_;
  std::vector<double> face_weights_;
  /// For each face, and then for the cell.
  std::vector<detail::GridEvaluator> geometry_;
  std::vector<Matrix<double, 3>> jacobians_;
};

}  // namespace sumac::cli
