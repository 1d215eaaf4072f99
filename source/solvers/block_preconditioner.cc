#include "sumac/solvers/block_preconditioner.h"

#include <fmt/format.h>

#include <cmath>

#include "sumac/base/error.h"
#include "sumac/base/log.h"

namespace sumac {

template <class Number>
BlockPreconditioner<Number>::BlockPreconditioner(std::initializer_list<Block> blocks,
                                                 std::optional<OperatorRef<Number>> coupled)
    : blocks_(blocks), coupled_(coupled) {
  for (std::size_t i = 0; i < blocks_.size(); ++i)
    if (!std::isnormal(blocks_[i].factor_))
      throw InputError(fmt::format(
          "BlockPreconditioner: the factor of block {} is {}, but must be finite and not zero.", i,
          blocks_[i].factor_));
}

template <class Number>
void BlockPreconditioner<Number>::vmult(Vector<Number>& dst, const Vector<Number>& src) const {
  const LogEvent event("block preconditioner");
  const int n_blocks = static_cast<int>(blocks_.size());
  if (!src.index_map() || src.n_blocks() != n_blocks)
    throw UsageError(fmt::format(
        "The BlockPreconditioner has {} blocks, but the vector has {}. Give it one preconditioner "
        "for each field of the MixedSpace, and apply it to vectors of that space.",
        n_blocks, src.index_map() ? src.n_blocks() : 0));
  dst.require_layout(*src.index_map(), "The destination of a BlockPreconditioner");
  if (&dst == &src)
    throw UsageError("BlockPreconditioner: the source is also the destination. Use two vectors.");

  if (coupled_) {
    work_.use(src.index_map());
    for (int i = 0; i < n_blocks - 1; ++i) dst.block(i).fill(0);
  }
  for (int i = n_blocks - 1; i >= 0; --i) {
    const Vector<Number>* remainder = &src.block(i);
    if (coupled_ && i < n_blocks - 1) {
      // Only the later blocks of `dst` are not zero yet, so this is their share of row i.
      coupled_->vmult(work_[0], dst);
      work_[0].block(i).scale_and_add(-1, 1, src.block(i));
      remainder = &work_[0].block(i);
    }
    try {
      blocks_[i].preconditioner_.vmult(dst.block(i), *remainder);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format(
          "The preconditioner of block {0} must take the vectors of field {0}, but says: {1}", i,
          error.what()));
    }
    if (blocks_[i].factor_ != 1) dst.block(i).scale(blocks_[i].factor_);
  }
  if (coupled_) coupled_->copy_constrained(dst, src);
}

template class BlockPreconditioner<float>;
template class BlockPreconditioner<double>;

}  // namespace sumac
