#pragma once

// deal.II's sparse matrix of a form with terms on cells, on interior faces and on the boundary.

#include <array>
#include <functional>

#include "support/coupled_reference.h"
#include "support/reference.h"

namespace sumac::testing {

/// A quadrature point, as the cell of the test function sees it. The arrays have that cell first,
/// and then the one behind the face. What a cell or a boundary face lacks is zero.
template <int dim>
struct SidePoint {
  Point<dim> x{};
  Point<dim> normal{};  ///< It points out of the first cell.
  std::array<double, 2> cell_size{};
  std::array<int, 2> material{};
};

/// Each integrand gives what multiplies the test function on one side, is linear in the trial
/// function on both, and may be empty. An interior face is integrated from each of its sides, so no
/// form can tell which is the inner one. There it must use only the values of a continuous field,
/// and on a periodic face only periodic functions of `x`.
template <int dim>
struct FaceForm {
  using Integrand =
      std::function<Jet<dim>(const SidePoint<dim>& at, const Jet<dim>& own, const Jet<dim>& other)>;

  Integrand on_cells{};
  Integrand on_interior_faces{};
  Integrand on_boundary{};
};

/// A cell, a boundary face, or an interior face. A hanging face is that of the finer cell.
template <int dim>
struct Region {
  struct Side {
    std::vector<ShapeTable<dim>> fields;
    std::vector<double> cell_sizes;  ///< At each point of a face.
    int material = 0;
  };

  bool is_cell = false;
  /// Two for an interior face. The points, normals and weights are those of the first.
  std::vector<Side> sides;
};

/// What `vmult` and `diagonal` of an `Operator` must give.
struct FaceResults {
  FieldEntries product;
  FieldEntries diagonal;
};

/// The reference for an operator with terms on faces. All its functions are collective.
template <int dim>
class FaceReference {
 public:
  /// Fields on one mesh, with FE_DGQ for the discontinuous ones. See `Reference` for the others.
  FaceReference(std::vector<FunctionSpace<dim>> fields, int n_points_1d,
                Points points = Points::gauss);
  /// Each region is on one rank. `is_constrained` has an entry for each DoF of each field in turn.
  FaceReference(std::vector<FunctionSpace<dim>> fields, std::vector<Region<dim>> regions,
                std::vector<std::uint8_t> is_constrained)
      : fields_(std::move(fields)),
        regions_(std::move(regions)),
        is_constrained_(std::move(is_constrained)) {}

  const std::vector<FunctionSpace<dim>>& fields() const { return fields_; }

  /// Assembles the matrix, which has the identity in constrained rows and columns.
  FaceResults evaluate(const FaceForm<dim>& form, const FieldEntries& src) const;

 private:
  std::vector<FunctionSpace<dim>> fields_;
  std::vector<Region<dim>> regions_;
  std::vector<std::uint8_t> is_constrained_;
};

}  // namespace sumac::testing
