#include "smoother.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "../solvers/chebyshev_recurrence.h"
#include "../solvers/lanczos.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// One Chebyshev step: change = momentum * change - gain * scale * input. `Update` says how x takes
/// the change, and `ends` adds it to x without storing it.
struct SmoothingStep {
  enum Update { leaves_x, sets_x, adds_to_x, ends };

  float* x;
  float* change;
  const float* input;
  /// Null if the input is scaled already.
  const float* scale;
  float momentum;
  float gain;
  /// The factor of the old change in x's update: one if x still lacks it, and else zero.
  float owed;

  template <Update update, bool reads_change, bool is_scaled>
  void run(std::size_t count) const {
    const SmoothingStep s = *this;
    const double flops = 2 + 2 * reads_change + (update == leaves_x ? 0 : 3);
    for_each_entry(
        {"chebyshev step", flops}, count, KOKKOS_LAMBDA(std::size_t entry) {
          // A GPU starts where the last apply has ended, as those entries are still in its cache.
          const std::size_t i = on_gpu ? count - 1 - entry : entry;
          const float old = reads_change ? s.change[i] : 0;
          const float next = s.momentum * old - s.gain * (is_scaled ? s.scale[i] : 1) * s.input[i];
          if (update != leaves_x) s.x[i] = (update == sets_x ? 0 : s.x[i]) + (s.owed * old + next);
          if (update != ends) s.change[i] = next;
        });
  }

  template <Update update>
  void run(std::size_t count) const {
    if (momentum == 0 && owed == 0)
      return scale ? run<update, false, true>(count) : run<update, false, false>(count);
    scale ? run<update, true, true>(count) : run<update, true, false>(count);
  }

  void run(Update update, std::size_t count) const {
    if (update == leaves_x) return run<leaves_x>(count);
    if (update == sets_x) return run<sets_x>(count);
    update == adds_to_x ? run<adds_to_x>(count) : run<ends>(count);
  }
};

}  // namespace

// Times are modelled for one nominal core, so that every run makes the same choice.
bool blocks_pay_off(const SpaceArrays& space, const Stretching& shapes) {
  if (!shapes.has_stretched_cells) return false;
  const double n_dofs = space.index_map->n_global();
  double n_entries = 0;
  for (int n_short = 1; n_short < 3; ++n_short)
    n_entries += shapes.n_cells[n_short] * space.element().dofs_per_cell() * space.n_components *
                 ReferenceCell{space.mesh->family, n_short}.n_nodes(space.degree);
  // The faces of a discontinuous cell add entries within it, and others that couple it.
  if (space.is_discontinuous()) n_entries *= 4;
  // The set-up holds some 50 bytes for each entry.
  if (n_entries > std::max(1e8 * mpi::size(space.index_map->communicator()), 50 * n_dofs))
    return false;
  const double block_seconds = 5e-7 * n_entries;
  const double point_iterations = 4.5 * shapes.aspect * space.n_components;
  const double point_seconds = (on_gpu ? 1.5e-9 : 7e-8) * n_dofs * point_iterations;
  // Where little time is at stake, the blocks are the safer choice.
  return block_seconds < point_seconds + std::min(shapes.aspect / 6, 8.0);
}

Smoother::Smoother(const Operator<float>& A, Vector<float> diagonal,
                   const ChebyshevOptions& options, bool uses_blocks)
    : A_(&A), options_(options) {
  if (uses_blocks) try_blocks(diagonal);
  // The point smoother either works, or reports what is wrong with the operator.
  if (!blocks_)
    largest_eigenvalue_ = estimate_largest_eigenvalue<float>(
        A, jacobi_.emplace(std::move(diagonal)), options.lanczos_steps);
  change_ = Vector<float>(A.index_map());
}

Smoother::Smoother(const Operator<float>& A, SparseMatrix<float> share, Vector<float> diagonal,
                   const ChebyshevOptions& options)
    : A_(&A),
      assembled_(Assembled{std::move(share)}),
      options_(options),
      change_(diagonal.index_map()) {
  largest_eigenvalue_ = estimate_largest_eigenvalue<float>(
      *assembled_, jacobi_.emplace(std::move(diagonal)), options.lanczos_steps);
}

void Smoother::try_blocks(const Vector<float>& diagonal) {
  const BlockJacobi& blocks = blocks_.emplace(*A_, diagonal);
  WorkVectors<float> work;
  work.use(A_->index_map());
  const Spectrum spectrum =
      estimate_spectrum<float>(*A_, blocks, options_.lanczos_steps, work,
                               [&](Vector<float>& start) { blocks.fill_noise(start); });
  if (spectrum.failure) return blocks_.reset();
  largest_eigenvalue_ = spectrum.largest;
  block_solution_ = std::move(work[0]);
}

void Smoother::Assembled::vmult(Vector<float>& dst, const Vector<float>& src, bool adds) const {
  src.update_ghost_values();
  if (adds) zero_storage(dst, dst.index_map()->n_owned());
  multiply(dst, share, src, adds);
  dst.compress();
}

void Smoother::add_product(Vector<float>& defect) const {
  LoopMode mode;
  mode.adds = true;
  run_terms(A_->terms().data(), A_->terms().size(), defect, change_, mode);
}

// Two changes are added to x at a time, which saves a pass over x.
void Smoother::smooth(Vector<float>& x, Vector<float>& defect, Start start, bool updates_defect) {
  const LogEvent event("Chebyshev");
  bool is_x_zero = start == Start::zero;
  bool is_change_owed = start == Start::x_plus_correction;
  // A correction is nearly constant where the coefficient is large, and the rounded entries of an
  // assembled matrix would swamp its product.
  if (is_change_owed) add_product(defect);

  ChebyshevRecurrence recurrence(options_, largest_eigenvalue_);
  for (int k = 0; k < options_.degree; ++k, recurrence.advance()) {
    if (blocks_) blocks_->vmult(block_solution_, defect);
    const SmoothingStep step{x.view().data(),
                             change_.view().data(),
                             (blocks_ ? block_solution_ : defect).view().data(),
                             jacobi_ ? jacobi_->inverse_diagonal().view().data() : nullptr,
                             static_cast<float>(recurrence.momentum()),
                             static_cast<float>(recurrence.gain()),
                             is_change_owed ? 1.0F : 0.0F};
    const bool is_last = k + 1 == options_.degree;
    const bool applies = !is_last || updates_defect;
    is_change_owed = !is_change_owed && !is_last;
    const auto update = is_change_owed ? SmoothingStep::leaves_x
                        : is_x_zero    ? SmoothingStep::sets_x
                        : applies      ? SmoothingStep::adds_to_x
                                       : SmoothingStep::ends;
    step.run(update, x.view().size());
    is_x_zero = is_x_zero && is_change_owed;
    if (applies && assembled_) assembled_->vmult(defect, change_, /*adds=*/true);
    if (applies && !assembled_) add_product(defect);
  }
}

}  // namespace sumac::detail
