#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace sumac::detail {

/// Homogeneous linear equations, which Givens rotations reduce to a triangle as they arrive.
class ReducedEquations {
 public:
  using Row = std::vector<double>;

  explicit ReducedEquations(std::size_t n_unknowns) : rows_(n_unknowns) {}

  void add(Row row);
  /// Whether the first `count` unknowns follow from the others, by pivots above `tolerance`.
  bool determine(std::size_t count, double tolerance) const;
  /// Row i is zero before column i, or it is empty.
  const std::vector<Row>& rows() const { return rows_; }
  /// The Frobenius norm, which rotations keep.
  double norm() const;

 private:
  std::vector<Row> rows_;
};

/// Sparse homogeneous linear equations, whose unknowns come in blocks of one size. A QR
/// factorization finds whether zero is their only solution.
class BlockEquations {
 public:
  using Block = std::uint32_t;
  using Row = ReducedEquations::Row;

  BlockEquations(std::size_t n_blocks, std::size_t block_size);

  /// Adds the equation `row` . x[block] = 0.
  void add(Block block, const Row& row);
  /// Adds the equation `row_a` . x[a] = `row_b` . x[b].
  void add(Block a, Row row_a, Block b, Row row_b);

  /// A block that is not zero in some solution, or nothing. Rows should have entries of order one.
  std::optional<Block> find_free_block() &&;

 private:
  /// Equations on several blocks, whose columns follow each other in that order.
  struct Coupling {
    std::vector<Block> blocks;
    std::vector<Row> rows;
  };

  struct Unknowns {
    /// The equations on this block alone.
    ReducedEquations own;
    /// Positions in `couplings_`.
    std::set<std::size_t> couplings{};
    /// The number of other blocks in these couplings, counted with repeats.
    std::size_t n_neighbors = 0;
  };

  void attach(Coupling coupling);
  std::vector<Coupling> detach_all(Block block);
  /// The key for the order of elimination. It is zero for a block that its own equations determine.
  std::size_t cost(Block block) const;
  void substitute_zero(Block block, std::vector<Coupling> couplings);
  /// Reduces a block's own equations with `couplings`. The block's columns come first, so the later
  /// rows are free of it. The columns of the `neighbors`, which ascend, follow.
  ReducedEquations gather(Block block, const std::vector<Block>& neighbors,
                          const std::vector<Coupling>& couplings) const;
  /// Two blocks may determine each other, as the halves of a three-hinged arch do. Finding that
  /// spares a large lattice the fill of an elimination.
  void try_with_each_neighbor(Block block);
  /// Whether the block follows from its `neighbors`, which ascend. If so, it is eliminated.
  bool eliminate(Block block, const std::vector<Block>& neighbors, std::vector<Coupling> couplings);

  std::size_t block_size_;
  std::vector<Unknowns> blocks_;
  std::map<std::pair<Block, Block>, ReducedEquations> pairs_;
  std::vector<Coupling> couplings_;
};

}  // namespace sumac::detail
