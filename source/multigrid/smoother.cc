#include "smoother.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "../solvers/lanczos.h"

namespace sumac::detail {

// Times are modelled for one nominal core, so that every run takes the same way.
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

Smoother::Smoother(const Operator<float>& A, Vector<float> diagonal, ChebyshevOptions options,
                   bool uses_blocks) {
  if (uses_blocks) {
    system_ = std::make_unique<Preconditioned>(A, diagonal);
    WorkVectors<float> work;
    work.use(A.index_map());
    const Spectrum spectrum =
        estimate_spectrum<float>(A, system_->blocks, options.lanczos_steps, work,
                                 [&](Vector<float>& start) { system_->blocks.fill_noise(start); });
    if (!spectrum.failure) {
      options.largest_eigenvalue = spectrum.largest;
      diagonal.fill(1);
      polynomial_ = std::make_unique<Chebyshev<float>>(*system_, std::move(diagonal), options);
      return;
    }
    // The point smoother either copes, or says what is wrong with the operator.
    system_.reset();
  }
  polynomial_ = std::make_unique<Chebyshev<float>>(A, std::move(diagonal), options);
}

Smoother::Smoother(SparseMatrix<float> share, Vector<float> diagonal,
                   const ChebyshevOptions& options)
    : assembled_{std::move(share)},
      polynomial_(std::make_unique<Chebyshev<float>>(assembled_, std::move(diagonal), options)) {}

void Smoother::Assembled::vmult(Vector<float>& dst, const Vector<float>& src) const {
  src.update_ghost_values();
  multiply(dst, share, src);
  dst.compress();
}

void Smoother::Preconditioned::vmult(Vector<float>& dst, const Vector<float>& src) const {
  A->vmult(product, src);
  blocks.vmult(dst, product);
}

const Vector<float>& Smoother::right_hand_side(const Vector<float>& b) const {
  if (!system_) return b;
  system_->blocks.vmult(system_->rhs, b);
  return system_->rhs;
}

void Smoother::vmult(Vector<float>& x, const Vector<float>& b) const {
  polynomial_->vmult(x, right_hand_side(b));
}

void Smoother::step(Vector<float>& x, const Vector<float>& b) const {
  polynomial_->step(x, right_hand_side(b));
}

}  // namespace sumac::detail
