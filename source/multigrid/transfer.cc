#include "transfer.h"

#include "sumac/linalg/detail/entrywise.h"
#include "transfer_indices.h"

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

struct SumShares {
  const LocalIndex* starts;
  const LocalIndex* places;
  const float* shares;
  std::size_t shares_per_component;
  std::size_t n_components;
  float* sums;

  SUMAC_FUNCTION void operator()(std::size_t node) const {
    for (std::size_t c = 0; c < n_components; ++c) {
      float sum = 0;
      for (LocalIndex k = starts[node]; k < starts[node + 1]; ++k)
        sum += shares[c * shares_per_component + places[k]];
      sums[node * n_components + c] = sum;
    }
  }
};

}  // namespace

Transfer::Transfer(const SpaceArrays& fine, const SpaceArrays& coarse, const CoarseCells& cells)
    : coarse_constraints_(coarse) {
  const LogEvent event("transfer set-up");
  const auto map = with_remote_nodes(coarse, cells);
  if (mpi::max(map->communicator(), map->n_ghosts()) > 0) ghosted_ = Vector<float>(map);

  mpi::fail_together(map->communicator(), [&] {
    cells_.dim = fine.mesh->dim;
    cells_.fine_degree = fine.degree;
    cells_.coarse_degree = coarse.degree;
    cells_.n_components = fine.n_components;
    cells_.n_cells = fine.mesh->n_cells;
    cells_.fine_nodes = claim_fine_nodes(fine);
    cells_.coarse_nodes = nodes_of_parents(cells_.n_cells, coarse, cells, *map);
    cells_.child = child_numbers(cells);
    shares_of_nodes_ = places_by_node(cells_, coarse.element(), *map);
    cells_.shares =
        allocate<float>("transfer_shares", cells_.coarse_nodes.size() * fine.n_components);
  });
}

void Transfer::prolongate_and_add(Vector<float>& fine, Vector<float>& coarse) const {
  coarse_constraints_.distribute(coarse, false);
  if (ghosted_.index_map()) {
    copy_owned(ghosted_, coarse);
    ghosted_.update_ghost_values();
  }
  const Vector<float>& source = ghosted_.index_map() ? ghosted_ : coarse;
  cells_.prolongate_and_add(fine.storage().data(), source.storage().data());
}

void Transfer::restrict_residual(Vector<float>& coarse, const Vector<float>& b,
                                 const Vector<float>& product) const {
  cells_.restrict_difference(b.storage().data(), product.storage().data());
  sum_shares(coarse);
  coarse_constraints_.condense(coarse);
}

void Transfer::interpolate(Vector<float>& coarse, const Vector<float>& fine) const {
  Vector<float> counts(coarse.index_map());
  cells_.interpolate(nullptr);
  sum_shares(counts);
  cells_.interpolate(fine.storage().data());
  sum_shares(coarse);
  divide(coarse, counts);
}

void Transfer::sum_shares(Vector<float>& coarse) const {
  const Vector<float>& target = ghosted_.index_map() ? ghosted_ : coarse;
  for_each_entry("sum_shares", shares_of_nodes_.starts.size() - 1,
                 SumShares{shares_of_nodes_.starts.data(), shares_of_nodes_.items.data(),
                           cells_.shares.data(), cells_.coarse_nodes.size(),
                           static_cast<std::size_t>(cells_.n_components), target.storage().data()});
  if (!ghosted_.index_map()) return;
  ghosted_.compress();
  copy_owned(coarse, ghosted_);
}

}  // namespace sumac::detail
