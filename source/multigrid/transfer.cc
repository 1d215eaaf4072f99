#include "transfer.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

constexpr std::size_t float_lanes = Simd<float>::width;

/// Turns `entry(i)`, for i in [cell][n_per_cell], into [batch][n_per_cell][lane]. Spare lanes get
/// `padding`.
template <class T, class Entry>
std::vector<T> in_batches(std::size_t n_cells, std::size_t n_per_cell, T padding,
                          const Entry& entry) {
  std::vector<T> packed(divide_rounding_up(n_cells, float_lanes) * n_per_cell * float_lanes,
                        padding);
  for (std::size_t cell = 0; cell < n_cells; ++cell)
    for (std::size_t i = 0; i < n_per_cell; ++i)
      packed[(cell / float_lanes * n_per_cell + i) * float_lanes + cell % float_lanes] =
          entry(cell * n_per_cell + i);
  return packed;
}

std::size_t nodes_per_cell(const SpaceArrays& space) {
  return power(space.degree + 1, space.mesh->dim);
}

std::vector<LocalIndex> claim_nodes(const SpaceArrays& space) {
  std::vector<bool> is_open(space.index_map->n_local() / space.n_components);
  std::fill_n(is_open.begin(), space.index_map->n_owned() / space.n_components, true);
  return in_batches(space.mesh->n_cells, nodes_per_cell(space), CellTransfer::foreign_bit,
                    [&](std::size_t i) {
                      const LocalIndex node =
                          space.cell_nodes(i / nodes_per_cell(space), i % nodes_per_cell(space));
                      if (!is_open[node]) return node | CellTransfer::foreign_bit;
                      is_open[node] = false;
                      return node;
                    });
}

std::shared_ptr<const IndexMap> with_ghosts_at(const SpaceArrays& space,
                                               const std::vector<GlobalIndex>& nodes) {
  const IndexMap& map = *space.index_map;
  const GlobalIndex end = map.first_owned() + static_cast<GlobalIndex>(map.n_owned());
  std::vector<GlobalIndex> ghosts;
  for (const GlobalIndex node : nodes)
    if (const GlobalIndex dof = node * space.n_components; dof < map.first_owned() || dof >= end)
      for (int c = 0; c < space.n_components; ++c) ghosts.push_back(dof + c);
  std::sort(ghosts.begin(), ghosts.end());
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  return std::make_shared<IndexMap>(map.communicator(), map.n_owned(), std::move(ghosts));
}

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
  const std::size_t n_cells = fine.mesh->n_cells;
  const int n_components = fine.n_components;
  const auto map = with_ghosts_at(coarse, cells.nodes);
  if (mpi::max(map->communicator(), map->n_ghosts()) > 0) ghosted_ = Vector<float>(map);

  const std::size_t n_nodes = nodes_per_cell(coarse);
  if (mpi::max(map->communicator(), (n_cells + float_lanes) * n_nodes) >
      std::numeric_limits<LocalIndex>::max())
    throw InputError("One rank has too many cells for the indices of multigrid. Use more ranks.");
  const auto nodes = in_batches(n_cells, n_nodes, LocalIndex{0}, [&](std::size_t i) {
    return map->to_local(cells.nodes[i] * n_components) / n_components;
  });

  const auto for_each_place = [&](const auto& visit) {
    for (std::size_t place = 0; place < nodes.size(); ++place)
      if (place / (n_nodes * float_lanes) * float_lanes + place % float_lanes < n_cells)
        visit(place);
  };
  std::vector<LocalIndex> starts(map->n_local() / n_components + 1);
  for_each_place([&](std::size_t place) { ++starts[nodes[place] + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  share_starts_ = upload("share_starts", starts);
  std::vector<LocalIndex> places(starts.back());
  for_each_place([&](std::size_t place) { places[starts[nodes[place]]++] = place; });
  share_places_ = upload("share_places", places);

  const auto child =
      in_batches(n_cells, 1, CoarseCells::same_cell, [&](std::size_t i) { return cells.child[i]; });
  cells_ = {fine.mesh->dim,
            fine.degree,
            n_components,
            static_cast<std::uint32_t>(n_cells),
            upload("transfer_fine_nodes", claim_nodes(fine)),
            upload("transfer_coarse_nodes", nodes),
            upload("transfer_child", child),
            allocate<float>("transfer_shares", nodes.size() * n_components)};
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
  for_each_entry("sum_shares", share_starts_.size() - 1,
                 SumShares{share_starts_.data(), share_places_.data(), cells_.shares.data(),
                           cells_.coarse_nodes.size(),
                           static_cast<std::size_t>(cells_.n_components), target.storage().data()});
  if (!ghosted_.index_map()) return;
  ghosted_.compress();
  copy_owned(coarse, ghosted_);
}

}  // namespace sumac::detail
