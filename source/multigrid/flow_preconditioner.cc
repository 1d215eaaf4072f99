#include "sumac/multigrid/flow_preconditioner.h"

#include "flow_triangle.h"
#include "sumac/base/log.h"
#include "sumac/multigrid/direct_solver.h"

namespace sumac {
namespace detail {

/// Chooses between the factors of the whole operator and the block triangle.
class FlowInverse {
 public:
  FlowInverse(const MultigridOptions& options, std::unique_ptr<FlowBlocks> blocks)
      : options_(options), blocks_(std::move(blocks)), coefficients_(blocks_->coefficients()) {
    require_geometry_for_physics(blocks_->cells()->options);
    update();
  }

  void update() {
    auto& given = coefficients_;
    for (auto* one : {&given.viscosity, &given.compressibility, &given.mass, &given.density})
      one->update();
    factors_.reset();
    if (may_factorize_ && factors_pay_off()) factorize();
    if (factors_) return;
    if (!triangle_) triangle_.emplace(*blocks_, options_);
    triangle_->update(coefficients_);
  }

  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    src.require_layout(map(), "The input of FlowPreconditioner::vmult");
    dst.require_layout(map(), "The output of FlowPreconditioner::vmult");
    if (&dst == &src)
      throw UsageError("FlowPreconditioner: the input and the output must be different vectors.");
    if (factors_)
      factors_->vmult(dst, src);
    else
      triangle_->vmult(dst, src);
  }

  bool is_direct() const { return factors_.has_value(); }

 private:
  const IndexMap& map() const { return *blocks_->cells()->space->index_map; }

  bool factors_pay_off() const {
    return map().n_global() <= options_.max_direct_dofs ||
           coefficients_.convection != Convection::none;
  }

  /// A singular matrix is left to the triangle too, with which GMRES may still find a solution.
  void factorize() try {
    if (whole_)
      whole_->update();
    else
      whole_.emplace(blocks_->whole_operator());
    factors_.emplace(*whole_, options_.null_space, [&](const FactorizationCost& cost) {
      const auto limit = static_cast<double>(options_.max_direct_dofs);
      // An update keeps the pattern, and so the cost.
      may_factorize_ = cost.n_cell_entries <= 1e4 * limit && cost.flops <= 2e7 * limit;
      if (!may_factorize_) throw SolverError("The factorization would take too long.");
    });
  } catch (const SolverError&) {
    whole_.reset();
  } catch (const UsageError&) {
    whole_.reset();
  }

  MultigridOptions options_;
  std::unique_ptr<FlowBlocks> blocks_;
  FlowCoefficients<double> coefficients_;
  bool may_factorize_ = true;
  std::optional<Operator<double>> whole_;
  std::optional<DirectSolver> factors_;
  std::optional<FlowTriangle> triangle_;
};

}  // namespace detail

FlowPreconditioner::FlowPreconditioner(const MultigridOptions& options,
                                       std::unique_ptr<detail::FlowBlocks> blocks) {
  const LogEvent event("FlowPreconditioner set-up");
  inverse_ = std::make_shared<detail::FlowInverse>(options, std::move(blocks));
}

void FlowPreconditioner::vmult(Vector<double>& dst, const Vector<double>& src) const {
  const LogEvent event("FlowPreconditioner");
  inverse_->vmult(dst, src);
}

void FlowPreconditioner::update() {
  const LogEvent event("FlowPreconditioner update");
  inverse_->update();
}

bool FlowPreconditioner::is_direct() const { return inverse_->is_direct(); }

}  // namespace sumac
