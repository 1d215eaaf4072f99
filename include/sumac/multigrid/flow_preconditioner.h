#pragma once

#include <memory>

#include "sumac/multigrid/detail/flow_blocks.h"

namespace sumac {
namespace detail {
class FlowInverse;
}

/// A preconditioner for the `Operator` of the same forms, for flexible GMRES. One of the forms is
/// `stokes`, `mixed_elasticity` or the `jacobian` of `navier_stokes`. It is block-triangular, with
/// a V-cycle for the velocity, which includes the forms `on_field<0>`. Where that pays, it
/// factorizes the whole operator instead, within limits that grow with
/// `MultigridOptions::max_direct_dofs`. A pressure that is known only up to a constant needs no
/// null space. All calls are collective.
class FlowPreconditioner {
 public:
  /// The vectors that `forms` name must outlive this object.
  template <class Element, class... Forms>
  explicit FlowPreconditioner(const MatrixFree<Element>& matrix_free, const Forms&... forms)
      : FlowPreconditioner(MultigridOptions(), matrix_free, forms...) {}

  /// A null space in `options` is that of the whole operator.
  template <class Element, class... Forms>
  FlowPreconditioner(const MultigridOptions& options, const MatrixFree<Element>& matrix_free,
                     const Forms&... forms)
      : FlowPreconditioner(options, detail::flow_blocks_of(matrix_free, forms...)) {}

  FlowPreconditioner(FlowPreconditioner&&) noexcept = default;
  FlowPreconditioner& operator=(FlowPreconditioner&&) noexcept = default;

  /// Approximates A^-1 src. Constrained rows and columns are those of the identity.
  void vmult(Vector<double>& dst, const Vector<double>& src) const;

  /// Call this after changing a coefficient, or the state of the `jacobian`.
  void update();

  /// Whether the whole operator is factorized. An update may change that.
  bool is_direct() const;

 private:
  FlowPreconditioner(const MultigridOptions& options, std::unique_ptr<detail::FlowBlocks> blocks);

  std::shared_ptr<detail::FlowInverse> inverse_;
};

}  // namespace sumac
