#include "sumac/multigrid/multigrid.h"

#include <fmt/format.h>

#include <cmath>
#include <deque>

#include "coarse_solver.h"
#include "level.h"
#include "level_plan.h"
#include "scaling.h"
#include "sumac/base/log.h"
#include "sumac/solvers/chebyshev.h"
#include "sumac/space/detail/coarsening.h"

namespace sumac {
namespace detail {
namespace {

void check(const MultigridOptions& options) {
  if (options.smoother_degree < 1)
    throw InputError(fmt::format("Multigrid: smoother_degree is {}, but must be at least 1.",
                                 options.smoother_degree));
  if (!std::isfinite(options.smoothing_range) || options.smoothing_range <= 1)
    throw InputError(fmt::format("Multigrid: smoothing_range is {}, but must be greater than 1.",
                                 options.smoothing_range));
  if (options.max_direct_dofs < 0)
    throw InputError(fmt::format("Multigrid: max_direct_dofs is {}, but cannot be negative.",
                                 options.max_direct_dofs));
}

}  // namespace

class Hierarchy {
 public:
  template <int dim>
  Hierarchy(const MultigridOptions& options, FunctionSpace<dim> space,
            const DomainPointer<double>& domain, const LevelFactory<dim>& make_operator) {
    check(options);
    smoothing_.degree = options.smoother_degree;
    smoothing_.smoothing_range = options.smoothing_range;

    const LevelPlan<dim> plan(space, options.max_direct_dofs);
    smooths_blocks_ = plan.smooths_blocks;
    levels_.emplace_back(space, domain, make_operator, plan.needs_double);
    for (const CoarseSpace<dim>& coarse : plan.coarser) {
      levels_.emplace_back(levels_.back(), space, coarse, make_operator);
      space = coarse.space;
    }
    coarse_solver_ = std::make_unique<CoarseSolver>(plan.direct, on_last_level(options.null_space),
                                                    options.warn_if_singular);
    set_up();
    for (Level& level : levels_) {
      level.x = Vector<float>(level.A.index_map());
      level.defect = Vector<float>(level.A.index_map());
    }
  }

  void update() {
    for (Level& level : levels_) level.update();
    set_up();
  }

  void vmult(Vector<double>& dst, const Vector<double>& src) {
    Level& finest = levels_.front();
    src.require_layout(*finest.A.index_map(), "The input of Multigrid::vmult");
    dst.require_layout(*finest.A.index_map(), "The output of Multigrid::vmult");
    scaling_->to_float(finest.defect, src);
    cycle(0);
    scaling_->to_double(dst, finest.x, src);
  }

  const std::deque<Level>& levels() const { return levels_; }

 private:
  NullSpace<float> on_last_level(const NullSpace<double>& null_space) const {
    const LevelCoefficients<float>& inputs = levels_.back().inputs;
    std::vector<Vector<float>> vectors;
    for (const Vector<double>& vector : null_space.basis())
      inputs.domain().constraints->fill_constrained(vectors.emplace_back(inputs.convert(vector)),
                                                    0);
    return NullSpace<float>(std::move(vectors));
  }

  void set_up() {
    for (Level& level : levels_) {
      const bool is_first = &level == &levels_.front();
      const bool is_last = &level == &levels_.back();
      if (is_last && !is_first) break;
      Vector<float> diagonal = is_first ? bring_into_range(levels_) : level.diagonal();
      if (is_first)
        scaling_ = std::make_unique<Scaling>(*level.inputs.domain().constraints, diagonal,
                                             level.in_double.factor);
      if (!is_last)
        level.smoother =
            std::make_unique<Smoother>(level.A, std::move(diagonal), smoothing_, smooths_blocks_);
    }
    coarse_solver_->set_up(levels_.back(), smoothing_, smooths_blocks_);
  }

  /// Finds the x that nearly removes a level's defect, so that A x = -defect, and uses that up.
  void cycle(std::size_t index) {
    Level& level = levels_[index];
    if (!level.smoother) return coarse_solver_->solve(level.x, level.defect);
    Level& coarser = levels_[index + 1];
    Smoother& smoother = *level.smoother;
    smoother.smooth(level.x, level.defect, Smoother::Start::zero, /*updates_defect=*/true);
    coarser.transfer->restrict_defect(coarser.defect, level.defect);
    cycle(index + 1);
    coarser.transfer->prolongate(smoother.correction(), coarser.x);
    smoother.smooth(level.x, level.defect, Smoother::Start::x_plus_correction,
                    /*updates_defect=*/false);
  }

  ChebyshevOptions smoothing_;
  bool smooths_blocks_ = false;
  std::deque<Level> levels_;
  std::unique_ptr<Scaling> scaling_;
  std::unique_ptr<CoarseSolver> coarse_solver_;
};

template <int dim>
std::shared_ptr<Hierarchy> make_hierarchy(const MultigridOptions& options,
                                          const FunctionSpace<dim>& space,
                                          const DomainPointer<double>& domain,
                                          const LevelFactory<dim>& make_operator) {
  const LogEvent event("Multigrid set-up");
  return std::make_shared<Hierarchy>(options, space, domain, make_operator);
}

template std::shared_ptr<Hierarchy> make_hierarchy(const MultigridOptions&, const FunctionSpace<2>&,
                                                   const DomainPointer<double>&,
                                                   const LevelFactory<2>&);
template std::shared_ptr<Hierarchy> make_hierarchy(const MultigridOptions&, const FunctionSpace<3>&,
                                                   const DomainPointer<double>&,
                                                   const LevelFactory<3>&);

}  // namespace detail

void Multigrid::vmult(Vector<double>& dst, const Vector<double>& src) const {
  const LogEvent event("Multigrid");
  hierarchy_->vmult(dst, src);
}

void Multigrid::update() {
  const LogEvent event("Multigrid update");
  hierarchy_->update();
}

std::vector<GlobalIndex> Multigrid::level_sizes() const {
  std::vector<GlobalIndex> sizes;
  for (const detail::Level& level : hierarchy_->levels()) sizes.push_back(level.x.size());
  return sizes;
}

}  // namespace sumac
