#pragma once

#include "sumac/base/detail/polynomials.h"
#include "sumac/matrix_free/cell_class.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// The simplest class that describes each cell up to rounding.
std::vector<CellClass> classify_cells(const MeshArrays& mesh);

/// The number of values in `Color::shape` for one cell.
int shape_size(const MeshArrays& mesh, CellClass cell_class);

/// Writes what `Color::origin` and `Color::shape` hold for one cell.
void write_origin(const MeshArrays& mesh, std::size_t cell, double* origin);
void write_shape(const MeshArrays& mesh, std::size_t cell, CellClass cell_class, double* shape);

/// Writes the inverse, by rows, and the determinant of the Jacobian of an affine cell.
void write_inv_jacobian(const MeshArrays& mesh, std::size_t cell, CellClass cell_class,
                        double* inverse);
double affine_determinant(const MeshArrays& mesh, std::size_t cell);

/// The geometry of boundary faces, as [face][point][entry]. A face's points are in lexicographic
/// order of the directions that it spans.
struct FaceGeometry {
  std::vector<double> points;
  std::vector<double> normals;
  std::vector<double> JxW;
};

FaceGeometry face_geometry(const MeshArrays& mesh, const std::vector<BoundaryFace>& faces,
                           const Rule& rule);

}  // namespace sumac::detail
