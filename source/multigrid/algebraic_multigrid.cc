#include "algebraic_multigrid.h"

#include <algorithm>
#include <cmath>

#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// Plain aggregation overrates the energy of smooth functions, so its corrections fall short and
/// are stretched by this factor. Any factor below two keeps the cycle convergent.
constexpr float overcorrection = 1.7F;

/// The cycles are cheap beside the levels above them, and a second one saves a third of the
/// iterations.
constexpr int n_cycles = 2;

/// The magnitudes of the diagonal entries, since rounding decides the sign where an aggregate is a
/// whole free body.
Vector<float> diagonal_of(const AggregatedLevel& level) {
  const HostRows<double>& rows = level.matrix;
  std::vector<float> entries(level.map->n_owned());
  for (std::size_t row = 0; row < entries.size(); ++row)
    for (std::size_t k = rows.starts[row]; k < rows.starts[row + 1]; ++k)
      if (rows.columns[k] == row) entries[row] = std::abs(rows.values[k]);
  Vector<float> diagonal(level.map);
  diagonal.copy_from_host(entries);
  return diagonal;
}

}  // namespace

AlgebraicMultigrid::SparseLevel::SparseLevel(const AggregatedLevel& level)
    : prolongation(to_device(level.prolongation)),
      restriction(transposed_to_device(level.prolongation, level.map->n_local())),
      x(level.map),
      b(level.map) {}

void AlgebraicMultigrid::SparseLevel::vmult(Vector<float>& dst, const Vector<float>& src) const {
  src.update_ghost_values();
  multiply(dst, matrix, src);
}

AlgebraicMultigrid::AlgebraicMultigrid(std::unique_ptr<Smoother> smoother,
                                       std::vector<AggregatedLevel> coarse,
                                       const ChebyshevOptions& smoothing)
    : smoother_(std::move(smoother)) {
  const LogEvent event("algebraic levels");
  const AggregatedLevel& last = coarse.back();
  last_.emplace(share_of(*last.map, last.matrix));
  // Idle rows that a later aggregate takes in may leave combinations of rows without energy.
  const auto is_idle = [](const AggregatedLevel& level) { return level.has_idle_rows; };
  if (std::none_of(coarse.begin(), coarse.end() - 1, is_idle)) nullity_ = last_->nullity();

  for (AggregatedLevel& given : coarse) {
    SparseLevel& level = levels_.emplace_back(given);
    if (&given == &last) break;
    level.matrix = to_device(given.matrix);
    level.residual = Vector<float>(given.map);
    level.smoother.emplace(level, diagonal_of(given), smoothing);
    given = {};
  }
}

void AlgebraicMultigrid::solve(Vector<float>& x, Vector<float>& defect) {
  using Start = Smoother::Start;
  for (int k = 0; k < n_cycles; ++k) {
    smoother_->smooth(x, defect, k == 0 ? Start::zero : Start::x, /*updates_defect=*/true);
    SparseLevel& coarse = cycle(0, defect);
    coarse.x.scale(-overcorrection);
    coarse.x.update_ghost_values();
    multiply(smoother_->correction(), coarse.prolongation, coarse.x);
    smoother_->smooth(x, defect, Start::x_plus_correction, /*updates_defect=*/k + 1 < n_cycles);
  }
}

AlgebraicMultigrid::SparseLevel& AlgebraicMultigrid::cycle(std::size_t index,
                                                           const Vector<float>& finer_rhs) {
  SparseLevel& level = levels_[index];
  multiply(level.b, level.restriction, finer_rhs);
  level.b.compress();
  if (!level.smoother) {
    last_->solve(level.x, level.b);
    return level;
  }
  level.smoother->vmult(level.x, level.b);
  level.vmult(level.residual, level.x);
  level.residual.scale_and_add(-1, 1, level.b);
  const SparseLevel& coarse = cycle(index + 1, level.residual);
  coarse.x.update_ghost_values();
  multiply(level.x, coarse.prolongation, coarse.x, /*adds=*/true);
  level.smoother->step(level.x, level.b);
  return level;
}

}  // namespace sumac::detail
