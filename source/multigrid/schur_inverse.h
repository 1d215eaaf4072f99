#pragma once

// A flow has the matrix [F B^T; B -C], and the Schur complement S = C + B F^-1 B^T. A short wave of
// pressure meets only the viscosity, so there S is a mass matrix M over the viscosity. A long one
// drives the fluid against walls, friction or inertia, as in Darcy's law, so there S is a Laplacian
// L times a mobility. The approximation adds their inverses,
//
//   S^-1 = M^-1 + L^-1 (1 + N M^-1),
//
// where N is the convection of the pressure. In a time step that is the preconditioner of Cahouet
// and Chabard, and with N the one known as pressure convection-diffusion.

#include <optional>

#include "cell_numbers.h"
#include "sumac/multigrid/detail/flow_blocks.h"
#include "sumac/solvers/chebyshev.h"

namespace sumac::detail {

/// The approximation of S^-1 above. It refers to itself, so it never moves. All calls are
/// collective.
class SchurInverse {
 public:
  /// `blocks` must outlive this object, which needs an `update` before its first `vmult`.
  SchurInverse(const FlowBlocks& blocks, const MultigridOptions& options);
  SchurInverse(const SchurInverse&) = delete;
  SchurInverse& operator=(const SchurInverse&) = delete;

  /// `flow` approximates the velocity that the `unit_load` drives without a pressure.
  void update(const FlowCoefficients<double>& coefficients, const Vector<double>& flow,
              const std::optional<PointData<double>>& wind);

  /// Overwrites `src` too. The constrained entries of `dst` are of no use.
  void vmult(Vector<double>& dst, Vector<double>& src) const;

 private:
  void update_mass(const CellNumbers& viscosity, const CellNumbers& compressibility);
  void update_laplacian(const CellNumbers& viscosity, const CellNumbers& compressibility,
                        const CellNumbers& mobility, const Vector<double>& flow);
  void update_drift(const CellNumbers& viscosity, const CellNumbers& mobility,
                    const PointData<double>& wind);

  const FlowBlocks* blocks_;
  MultigridOptions options_;
  DomainPointer<double> cells_;

  PointData<double> mass_weight_;
  std::optional<Operator<double>> mass_;
  std::optional<Chebyshev<double>> mass_inverse_;

  PointData<double> stiffness_;
  PointData<double> reaction_;
  Vector<double> penalty_;
  double penalty_unit_ = 0;
  std::optional<Multigrid> laplacian_inverse_;

  std::optional<PointData<double>> drift_;
  std::unique_ptr<Term<double>> convection_;

  mutable Vector<double> long_waves_;
};

}  // namespace sumac::detail
