#pragma once

#include <memory>

#include "sumac/multigrid/detail/level_operator.h"
#include "sumac/solvers/null_space.h"

namespace sumac {

struct MultigridOptions {
  /// The degree of the Chebyshev smoother, before and after the coarse correction.
  int smoother_degree = 4;
  /// The smoother damps the eigenvalues from the largest one down to that divided by this.
  double smoothing_range = 20;
  /// The last level is factorized up to this many DoFs, and coarsened algebraically beyond. On
  /// stretched or flat cells, a coarser level of 20 times the size is factorized if that is cheap.
  GlobalIndex max_direct_dofs = 5000;
  /// If the operator is singular, set this as you do for the solver.
  NullSpace<double> null_space{};
  /// A singular last level without a null space is solved with an unknown fixed for each null
  /// vector. Turn the warning off if the forms only approximate an operator that is regular.
  bool warn_if_singular = true;
};

/// Given to a problem in place of `MultigridOptions`, this tag selects the Jacobi preconditioner.
/// No multigrid levels are then compiled.
struct WithJacobi {};
/// The tag for a problem whose user brings a preconditioner, or wants none. No multigrid levels are
/// compiled.
struct WithoutPreconditioner {};

/// A preconditioner for the `Operator` of the same forms: one V-cycle in single precision, whose
/// levels make the space continuous, halve the degree and then coarsen the mesh. The operator must
/// be positive definite or have a declared null space, and may be somewhat nonsymmetric. If its
/// units take it beyond the range of `float`, the levels run their kernels in double. All calls are
/// collective.
class Multigrid {
 public:
  /// The vectors that `forms` name must outlive this object.
  template <class Element, class... Forms>
  explicit Multigrid(const MatrixFree<Element>& matrix_free, const Forms&... forms)
      : Multigrid(MultigridOptions(), matrix_free, forms...) {}

  template <class Element, class... Forms>
  Multigrid(const MultigridOptions& options, const MatrixFree<Element>& matrix_free,
            const Forms&... forms)
      : Multigrid(detail::hierarchy_of(options, matrix_free, forms...)) {
    static_assert(std::is_same_v<typename Element::Number, double>,
                  "sumac: Multigrid takes a MatrixFree in double, and makes its own in float");
  }

  Multigrid(Multigrid&&) noexcept = default;
  Multigrid& operator=(Multigrid&&) noexcept = default;

  /// Approximates A^-1 src. Constrained rows and columns are those of the identity.
  void vmult(Vector<double>& dst, const Vector<double>& src) const;

  /// Call this after changing a `Vector` or `PointData` that the forms name. If the levels then
  /// have to turn to double, it tabulates each `coefficient(function)` again.
  void update();

  /// The number of DoFs on each level, from the finest on.
  std::vector<GlobalIndex> level_sizes() const;

  /// \cond INTERNAL
  explicit Multigrid(std::shared_ptr<detail::Hierarchy> hierarchy)
      : hierarchy_(std::move(hierarchy)) {}
  /// \endcond

 private:
  std::shared_ptr<detail::Hierarchy> hierarchy_;
};

}  // namespace sumac
