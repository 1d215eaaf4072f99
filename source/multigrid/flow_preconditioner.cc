#include "sumac/multigrid/flow_preconditioner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "flow_triangle.h"
#include "sumac/base/log.h"
#include "sumac/multigrid/direct_solver.h"

namespace sumac {
namespace detail {
namespace {

double least_value(const StockCoefficient<double>& coefficient) {
  return coefficient.data() ? coefficient.data()->min() : coefficient.number();
}

double largest_value(const StockCoefficient<double>& coefficient) {
  return coefficient.data() ? coefficient.data()->max() : coefficient.number();
}

void require_continuous_fields(const SpaceArrays& space) {
  for (int i = 0; i < space.n_fields(); ++i)
    if (space.field(i).is_discontinuous())
      throw UsageError(fmt::format(
          "FlowPreconditioner needs continuous fields, since its blocks have no terms on interior "
          "faces, and field {} is discontinuous. Use a DirectSolver, as a problem does with "
          "WithDirectSolver() as its first argument, or compose a BlockPreconditioner.",
          i));
}

/// The range of the lengths that a velocity can vary over.
struct FlowScales {
  /// Collective.
  explicit FlowScales(const SpaceArrays& space) {
    const MeshArrays& mesh = *space.mesh;
    MPI_Comm comm = space.index_map->communicator();
    std::vector<double> lower(mesh.dim, HUGE_VAL);
    std::vector<double> upper(mesh.dim, -HUGE_VAL);
    for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
      const double* x = geometry_of(mesh, cell);
      double extent = 0;
      for (int i = 0; i < mesh.nodes_per_cell() * mesh.dim; ++i) {
        const int d = i % mesh.dim;
        lower[d] = std::min(lower[d], x[i]);
        upper[d] = std::max(upper[d], x[i]);
        extent = std::max(extent, std::abs(x[i] - x[d]));
      }
      shortest = std::min(shortest, extent / space.degree);
    }
    shortest = mpi::min(comm, shortest);
    for (int d = 0; d < mesh.dim; ++d)
      longest = std::max(longest, mpi::max(comm, upper[d]) - mpi::min(comm, lower[d]));
  }

  double shortest = HUGE_VAL;
  double longest = 0;
};

}  // namespace

/// Chooses between a factorization of the whole operator and the block triangular preconditioner.
class FlowInverse {
 public:
  FlowInverse(const MultigridOptions& options, std::unique_ptr<FlowBlocks> blocks)
      : options_(options), blocks_(std::move(blocks)), coefficients_(blocks_->coefficients()) {
    require_continuous_fields(*blocks_->cells()->space);
    require_geometry_for_physics(blocks_->cells()->options);
    update();
  }

  void update() {
    is_set_up_ = false;
    auto& given = coefficients_;
    for (auto* one : {&given.viscosity, &given.compressibility, &given.mass, &given.density})
      one->update();
    check_coefficients();
    factors_.reset();
    if (may_factorize_ && (map().n_global() <= options_.max_direct_dofs ||
                           viscosity_jumps_in_cells() || convection_dominates()))
      factorize();
    if (factors_) {
      triangle_.reset();
    } else {
      whole_.reset();
      if (!triangle_) triangle_.emplace(*blocks_, options_);
      triangle_->update(coefficients_);
    }
    is_set_up_ = true;
  }

  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    if (!is_set_up_)
      throw UsageError("FlowPreconditioner: the last update failed. Call update() again.");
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

  void check_coefficients() const {
    if (const double least = least_value(coefficients_.viscosity); !(least > 0))
      throw InputError(fmt::format(
          "FlowPreconditioner: the viscosity or shear modulus falls to {}, but must be positive.",
          least));
    if (const double least = least_value(coefficients_.compressibility); !(least >= 0))
      throw InputError(fmt::format(
          "FlowPreconditioner: the compressibility falls to {}, but cannot be negative.", least));
  }

  /// A few stiff points leave a cell with soft short waves, which no smoother damps.
  bool viscosity_jumps_in_cells() const {
    const PointData<double>* data = coefficients_.viscosity.data();
    return data != nullptr && largest_of(contrast_in_cells(*data), map().communicator()) > 200;
  }

  /// Whether there is a length over which both the Reynolds number exceeds 100, and the Courant
  /// number 1. The block triangular preconditioner then takes more than some 50 iterations.
  bool convection_dominates() {
    if (!coefficients_.velocity) return false;
    if (!scales_) scales_.emplace(*blocks_->cells()->space);
    const double viscous = 100 * least_value(coefficients_.viscosity);
    const double mass = least_value(coefficients_.mass);
    const double length = std::clamp(mass > 0 ? std::sqrt(viscous / mass) : HUGE_VAL,
                                     scales_->shortest, scales_->longest);
    const double wind = largest_value(coefficients_.density) * coefficients_.velocity->max_norm();
    return wind > viscous / length + mass * length;
  }

  void factorize() {
    // An update keeps the pattern, and so the cost. In 3D the flops grow so fast that the size
    // tells them well enough to spare the assembly.
    const auto limit = static_cast<double>(options_.max_direct_dofs);
    may_factorize_ = blocks_->cells()->space->mesh->dim == 2 || map().n_global() <= 15 * limit;
    if (!may_factorize_) return;
    const auto review = [&](const FactorizationCost& cost) {
      may_factorize_ = cost.n_cell_entries <= 1e4 * limit && cost.flops <= 2e7 * limit &&
                       cost.bytes <= 8e5 * limit;
      if (!may_factorize_) throw SolverError("The factorization would take too much.");
    };
    if (whole_)
      whole_->update();
    else
      whole_.emplace(blocks_->whole_operator());
    try {
      factors_.emplace(*whole_, options_.null_space, review);
    } catch (const SolverError&) {
      // A singular matrix gets the block triangular preconditioner too, with which GMRES may still
      // find a solution.
      factors_.reset();
    }
  }

  MultigridOptions options_;
  std::unique_ptr<FlowBlocks> blocks_;
  FlowCoefficients<double> coefficients_;
  std::optional<FlowScales> scales_;
  bool may_factorize_ = true;
  bool is_set_up_ = false;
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
