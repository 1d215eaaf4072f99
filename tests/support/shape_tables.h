#pragma once

// What deal.II's FEValues and AffineConstraints say of one field, as plain arrays.

#include <cstdint>
#include <utility>
#include <vector>

#include "sumac/base/index_map.h"
#include "sumac/base/tensor.h"

namespace sumac::testing {

/// The scalar shape functions of a cell, at its own quadrature points or at those of a face.
template <int dim>
struct ShapeTable {
  std::vector<Point<dim>> points;
  std::vector<Point<dim>> normals;  ///< Zero on a cell.
  std::vector<double> JxW;
  std::vector<double> values;         ///< [shape][point]
  std::vector<Point<dim>> gradients;  ///< [shape][point]
  /// As [shape][component], the global DoFs in sumac's numbering whose weighted sum is the
  /// coefficient. They are free or Dirichlet.
  std::vector<std::vector<std::pair<GlobalIndex, double>>> masters;
};

template <int dim>
struct ShapeTables {
  /// This rank's cells and boundary faces, in an order that all fields share.
  std::vector<ShapeTable<dim>> cells;
  std::vector<ShapeTable<dim>> faces;
  /// For each global DoF, whether it is Dirichlet or depends on others.
  std::vector<std::uint8_t> is_constrained;
};

}  // namespace sumac::testing
