#include "smoother.h"

#include <utility>

#include "../solvers/lanczos.h"

namespace sumac::detail {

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
