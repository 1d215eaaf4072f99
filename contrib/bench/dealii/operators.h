#pragma once

#include <deal.II/lac/la_parallel_block_vector.h>
#include <deal.II/lac/la_parallel_vector.h>
#include <deal.II/matrix_free/matrix_free.h>

#include <utility>

namespace sumac::bench {

using MatrixFree = dealii::MatrixFree<3, double>;
using Vector = dealii::LinearAlgebra::distributed::Vector<double>;
using BlockVector = dealii::LinearAlgebra::distributed::BlockVector<double>;
using CellRange = std::pair<unsigned int, unsigned int>;
using CellOperator = void (*)(const MatrixFree&, Vector& dst, const Vector& src, const CellRange&);

CellOperator bp1(int degree);
CellOperator bp3(int degree);
CellOperator bp5(int degree);

/// The parts of `MatrixFree::loop`. The last two take a range of faces.
struct CellsAndFaces {
  CellOperator cells;
  CellOperator interior_faces;
  CellOperator walls;
};

CellsAndFaces sip(int degree);

/// Applies the Stokes operator. The first `DoFHandler` has a quadratic velocity, and the second a
/// linear pressure.
void apply_stokes(const MatrixFree&, BlockVector& dst, const BlockVector& src, const CellRange&);

}  // namespace sumac::bench
