#pragma once

#include <algorithm>
#include <vector>

#include "cell_transfer.h"
#include "coarse_solver.h"
#include "smoother.h"
#include "sumac/base/log.h"
#include "sumac/space/detail/coarsening.h"

namespace sumac::detail {

/// Which levels multigrid has below a space, and how it treats them.
template <int dim>
struct LevelPlan {
  /// Algebraic levels do badly on stretched or flat cells. Such cells are mostly in thin domains,
  /// which are cheap to factorize. So a last level of such cells may be this many times as large.
  static constexpr GlobalIndex direct_allowance = 20;
  /// The factorization of such a level may take this many flops for each DoF of the finest level,
  /// as some fifty iterations do, and a second's worth more.
  static constexpr double flops_per_dof = 5e4;

  /// Collective.
  LevelPlan(const FunctionSpace<dim>& finest, GlobalIndex direct_limit) : direct{direct_limit} {
    const LogEvent event("coarser space");
    const SpaceArrays& arrays = *finest.arrays();
    const Stretching shapes(*arrays.mesh, arrays.index_map->communicator());
    smooths_blocks = blocks_pay_off(arrays, shapes);
    const GlobalIndex wider_limit = std::min(direct_limit, finest.n_dofs()) * direct_allowance;

    // Linear cells that are flat cannot bend, so a displacement keeps a degree of 2 or 3 if that
    // leads to a level that can be factorized. Very flat cells bend the worse the wider they are,
    // so the first such level is the last.
    const bool is_displacement = finest.n_components() == dim;
    needs_double = is_displacement && shapes.has_very_flat_cells;
    bool keeps_degree = is_displacement && shapes.has_flat_cells;
    if (keeps_degree) {
      // Flat simplices lock far sooner than hypercubes, and their meshes are seldom refined.
      const bool has_simplices = arrays.mesh->cell().is_simplex();
      const GlobalIndex finest_limit = has_simplices ? wider_limit : direct_limit;
      if (shapes.has_very_flat_cells)
        coarsen(finest, CellTransfer::max_kept_degree, finest_limit, wider_limit);
      else
        coarsen(finest, CellTransfer::max_kept_degree, direct_limit, direct_limit);
      keeps_degree = last(finest).n_dofs() <= (coarser.empty() ? finest_limit : wider_limit);
      needs_double |= has_simplices && keeps_degree;
    }
    const GlobalIndex small_enough = std::min(CoarseSolver::small_enough, direct_limit);
    if (!keeps_degree) coarsen(finest, 1, small_enough, small_enough);
    if (keeps_degree || (smooths_blocks && !coarser.empty()))
      direct = {direct_limit, wider_limit, flops_per_dof * finest.n_dofs() + 1e10};
  }

  std::vector<CoarseSpace<dim>> coarser;
  /// Whether the smoothers use `BlockJacobi` in place of point Jacobi.
  bool smooths_blocks = false;
  /// Whether the kernels must run in double, since a thin part bends with less energy than rounding
  /// to float would add.
  bool needs_double = false;
  DirectLimits direct;

 private:
  const FunctionSpace<dim>& last(const FunctionSpace<dim>& finest) const {
    return coarser.empty() ? finest : coarser.back().space;
  }

  /// Makes the space continuous, halves the degree until it is at most `kept_degree`, and then
  /// coarsens the mesh until the finest level, or a coarser one, is within its limit.
  void coarsen(const FunctionSpace<dim>& finest, int kept_degree, GlobalIndex finest_limit,
               GlobalIndex coarser_limit) {
    // Halving the degree in the same step would double the iterations, and more so with a large
    // penalty, which keeps the smoother from the continuous functions.
    if (finest.is_discontinuous() && coarser.empty()) coarser.push_back(make_continuous(finest));
    coarser.erase(coarser.begin() + (finest.is_discontinuous() ? 1 : 0), coarser.end());
    while (true) {
      const FunctionSpace<dim>& space = last(finest);
      const bool halves = space.degree() > kept_degree;
      if (!halves && space.n_dofs() <= (coarser.empty() ? finest_limit : coarser_limit)) return;
      auto next = halves ? coarsen_degree(space, space.degree() / 2) : coarsen_mesh(space);
      if (!next) return;
      coarser.push_back(std::move(*next));
    }
  }
};

}  // namespace sumac::detail
