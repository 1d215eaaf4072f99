#include "transfer.h"

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// Unlike `Vector::copy_from`, this takes layouts that differ in their ghosts.
void copy_owned(Vector<float>& dst, const Vector<float>& src) {
  float* to = dst.view().data();
  const float* from = src.view().data();
  for_each_entry(
      "copy_coarse", src.view().size(), KOKKOS_LAMBDA(std::size_t i) { to[i] = from[i]; });
}

void divide(Vector<float>& vector, const Vector<float>& divisors) {
  float* x = vector.view().data();
  const float* d = divisors.view().data();
  for_each_entry(
      "average_shares", vector.view().size(), KOKKOS_LAMBDA(std::size_t i) { x[i] /= d[i]; });
}

}  // namespace

Transfer::Transfer(const SpaceArrays& fine, const SpaceArrays& coarse, const CoarseCells& cells)
    : coarse_constraints_(coarse) {
  const LogEvent event("transfer set-up");
  const auto map = with_remote_nodes(coarse, cells);
  if (mpi::max(map->communicator(), map->n_ghosts()) > 0) ghosted_ = Vector<float>(map);

  mpi::fail_together(map->communicator(), [&] {
    if (fine.is_discontinuous()) {
      on_rank_.emplace(std::in_place_type<NodeTransfer>, fine, coarse);
      return;
    }
    const NestedCells nested(fine, coarse, cells, *map);
    if (fine.element().cell().is_simplex())
      on_rank_.emplace(std::in_place_type<SparseTransfer>, nested);
    else
      on_rank_.emplace(std::in_place_type<CellTransfer>, nested);
  });
}

void Transfer::prolongate(Vector<float>& fine, Vector<float>& coarse) const {
  coarse_constraints_.distribute(coarse, false);
  if (ghosted_.index_map()) {
    copy_owned(ghosted_, coarse);
    ghosted_.update_ghost_values();
  }
  const Vector<float>& source = ghosted_.index_map() ? ghosted_ : coarse;
  std::visit(
      [&](const auto& transfer) {
        transfer.prolongate(fine.storage().data(), source.storage().data());
      },
      on_rank_.value());
}

template <class Write>
void Transfer::sum_over_ranks(Vector<float>& coarse, const Write& write) const {
  const Vector<float>& target = ghosted_.index_map() ? ghosted_ : coarse;
  std::visit([&](const auto& transfer) { write(transfer, target.storage().data()); },
             on_rank_.value());
  if (!ghosted_.index_map()) return;
  ghosted_.compress();
  copy_owned(coarse, ghosted_);
}

void Transfer::restrict_defect(Vector<float>& coarse, const Vector<float>& fine) const {
  sum_over_ranks(coarse, [&](const auto& transfer, float* target) {
    transfer.restrict_defect(target, fine.storage().data());
  });
  coarse_constraints_.condense(coarse);
}

void Transfer::interpolate(Vector<float>& coarse, const Vector<float>& fine) const {
  Vector<float> counts(coarse.index_map());
  sum_over_ranks(
      counts, [](const auto& transfer, float* target) { transfer.interpolate(target, nullptr); });
  sum_over_ranks(coarse, [&](const auto& transfer, float* target) {
    transfer.interpolate(target, fine.storage().data());
  });
  divide(coarse, counts);
}

}  // namespace sumac::detail
