#include "block_equations.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace sumac::detail {
namespace {

/// Stiffness goes with the square of a pivot, so the stiffness of a smaller pivot is lost to
/// rounding.
constexpr double least_pivot = 3e-7;
/// The shortcut `try_with_each_neighbor` trusts only pivots that are far above `least_pivot`.
constexpr double clear_pivot = 1e-4;

/// The rows that are not empty, scaled down so that many equations weigh no more than one.
std::vector<BlockEquations::Row> normalized_rows(const ReducedEquations& equations) {
  const double norm = std::max(1.0, equations.norm());
  std::vector<BlockEquations::Row> rows;
  for (const auto& row : equations.rows())
    if (!row.empty())
      for (double& entry : rows.emplace_back(row)) entry /= norm;
  return rows;
}

}  // namespace

void ReducedEquations::add(Row row) {
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (row[i] == 0) continue;
    Row& pivot_row = rows_[i];
    if (pivot_row.empty()) return pivot_row.swap(row);
    const double length = std::hypot(pivot_row[i], row[i]);
    const double cosine = pivot_row[i] / length;
    const double sine = row[i] / length;
    for (std::size_t j = i; j < row.size(); ++j) {
      const double upper = pivot_row[j];
      pivot_row[j] = cosine * upper + sine * row[j];
      row[j] = cosine * row[j] - sine * upper;
    }
    row[i] = 0;
  }
}

bool ReducedEquations::determine(std::size_t count, double tolerance) const {
  for (std::size_t i = 0; i < count; ++i)
    if (rows_[i].empty() || std::abs(rows_[i][i]) <= tolerance) return false;
  return true;
}

double ReducedEquations::norm() const {
  double sum = 0;
  for (const Row& row : rows_) sum = std::inner_product(row.begin(), row.end(), row.begin(), sum);
  return std::sqrt(sum);
}

BlockEquations::BlockEquations(std::size_t n_blocks, std::size_t block_size)
    : block_size_(block_size), blocks_(n_blocks, {ReducedEquations(block_size)}) {}

void BlockEquations::add(Block block, const Row& row) { blocks_[block].own.add(row); }

void BlockEquations::add(Block a, Row row_a, Block b, Row row_b) {
  if (a == b) {
    for (std::size_t i = 0; i < block_size_; ++i) row_a[i] -= row_b[i];
    return add(a, row_a);
  }
  if (a > b) {
    std::swap(a, b);
    row_a.swap(row_b);
  }
  for (const double entry : row_b) row_a.push_back(-entry);
  pairs_.try_emplace({a, b}, 2 * block_size_).first->second.add(std::move(row_a));
}

// Blocks that are known to be zero go first, since they cause no fill, and then those with the
// fewest neighbors. If a block's pivots fail, it can be nonzero while all later ones are zero.
std::optional<BlockEquations::Block> BlockEquations::find_free_block() && {
  for (Unknowns& unknowns : blocks_)
    for (const Row& row :
         normalized_rows(std::exchange(unknowns.own, ReducedEquations(block_size_))))
      unknowns.own.add(row);
  for (const auto& [pair, equations] : pairs_)
    attach({{pair.first, pair.second}, normalized_rows(equations)});

  std::vector<std::size_t> costs(blocks_.size());
  std::set<std::pair<std::size_t, Block>> queue;
  const auto enqueue = [&](Block block) {
    queue.erase({costs[block], block});
    costs[block] = cost(block);
    queue.emplace(costs[block], block);
  };
  for (Block block = 0; block < blocks_.size(); ++block) {
    try_with_each_neighbor(block);
    enqueue(block);
  }

  while (!queue.empty()) {
    const Block block = queue.extract(queue.begin()).value().second;
    std::vector<Coupling> couplings = detach_all(block);
    std::set<Block> neighbors;
    for (const Coupling& coupling : couplings)
      neighbors.insert(coupling.blocks.begin(), coupling.blocks.end());
    neighbors.erase(block);
    if (costs[block] == 0) {
      substitute_zero(block, std::move(couplings));
      for (const Block neighbor : neighbors) try_with_each_neighbor(neighbor);
    } else if (!eliminate(block, {neighbors.begin(), neighbors.end()}, std::move(couplings))) {
      return block;
    }
    for (const Block neighbor : neighbors) enqueue(neighbor);
  }
  return {};
}

void BlockEquations::attach(Coupling coupling) {
  if (coupling.blocks.size() == 1)
    for (const Row& row : coupling.rows) add(coupling.blocks[0], row);
  if (coupling.blocks.size() <= 1 || coupling.rows.empty()) return;
  for (const Block block : coupling.blocks) {
    blocks_[block].couplings.insert(couplings_.size());
    blocks_[block].n_neighbors += coupling.blocks.size() - 1;
  }
  couplings_.push_back(std::move(coupling));
}

std::vector<BlockEquations::Coupling> BlockEquations::detach_all(Block block) {
  std::vector<Coupling> detached;
  for (const std::size_t position : std::exchange(blocks_[block].couplings, {})) {
    const Coupling& coupling = detached.emplace_back(std::move(couplings_[position]));
    for (const Block member : coupling.blocks) {
      blocks_[member].couplings.erase(position);
      blocks_[member].n_neighbors -= coupling.blocks.size() - 1;
    }
  }
  return detached;
}

std::size_t BlockEquations::cost(Block block) const {
  const Unknowns& unknowns = blocks_[block];
  return unknowns.own.determine(block_size_, least_pivot) ? 0 : 1 + unknowns.n_neighbors;
}

void BlockEquations::substitute_zero(Block block, std::vector<Coupling> couplings) {
  for (Coupling& coupling : couplings) {
    const auto member = std::find(coupling.blocks.begin(), coupling.blocks.end(), block);
    const std::size_t first = (member - coupling.blocks.begin()) * block_size_;
    coupling.blocks.erase(member);
    for (Row& row : coupling.rows)
      row.erase(row.begin() + first, row.begin() + first + block_size_);
    attach(std::move(coupling));
  }
}

ReducedEquations BlockEquations::gather(Block block, const std::vector<Block>& neighbors,
                                        const std::vector<Coupling>& couplings) const {
  const auto first_column = [&](Block member) {
    const auto place = std::lower_bound(neighbors.begin(), neighbors.end(), member);
    return member == block ? 0 : (1 + (place - neighbors.begin())) * block_size_;
  };
  const std::size_t n_columns = (1 + neighbors.size()) * block_size_;
  ReducedEquations front(n_columns);
  // Taken from the bottom up, the rows of a triangle find their places after a few rotations.
  const auto add_to_front = [&](const std::vector<Block>& members, const std::vector<Row>& rows) {
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
      Row spread(n_columns);
      for (std::size_t m = 0; m < members.size() && !row->empty(); ++m)
        std::copy_n(&(*row)[m * block_size_], block_size_, &spread[first_column(members[m])]);
      front.add(std::move(spread));
    }
  };
  for (const Coupling& coupling : couplings) add_to_front(coupling.blocks, coupling.rows);
  add_to_front({block}, blocks_[block].own.rows());
  return front;
}

void BlockEquations::try_with_each_neighbor(Block block) {
  Unknowns& unknowns = blocks_[block];
  for (const std::size_t position : unknowns.couplings) {
    if (cost(block) == 0) return;
    const Coupling& coupling = couplings_[position];
    if (coupling.blocks.size() != 2) continue;
    const Block other = coupling.blocks[coupling.blocks[0] == block ? 1 : 0];
    // The rows below those of the other block are equations on this one alone.
    const ReducedEquations pair =
        gather(other, {block}, {coupling, {{block}, unknowns.own.rows()}});
    if (!pair.determine(2 * block_size_, clear_pivot)) continue;
    for (std::size_t i = block_size_; i < 2 * block_size_; ++i)
      unknowns.own.add({pair.rows()[i].begin() + block_size_, pair.rows()[i].end()});
  }
}

bool BlockEquations::eliminate(Block block, const std::vector<Block>& neighbors,
                               std::vector<Coupling> couplings) {
  // The largest triangle is cheapest to add while the front is empty.
  std::stable_sort(couplings.begin(), couplings.end(), [](const Coupling& a, const Coupling& b) {
    return a.rows.size() > b.rows.size();
  });
  const ReducedEquations front = gather(block, neighbors, couplings);
  if (!front.determine(block_size_, least_pivot)) return false;

  Coupling rest{neighbors, {}};
  for (std::size_t i = block_size_; i < front.rows().size(); ++i)
    if (const Row& row = front.rows()[i]; !row.empty())
      rest.rows.emplace_back(row.begin() + block_size_, row.end());
  attach(std::move(rest));
  return true;
}

}  // namespace sumac::detail
