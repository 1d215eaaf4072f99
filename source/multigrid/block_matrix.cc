#include "block_matrix.h"

#include <limits>

#include "../base/exchange.h"
#include "../base/scramble.h"
#include "../mesh/signed_classes.h"
#include "../space/ghost_cells.h"
#include "cell_blocks.h"
#include "local_terms.h"
#include "stretching.h"

namespace sumac::detail {
namespace {

/// A free DoF in one of a group's rows.
struct WeightedDof {
  int row;
  LocalIndex dof;
  double weight;
};

/// One group of a cell, with its hanging and periodic nodes resolved into free DoFs.
struct ResolvedGroup {
  int n_members = 0;
  const float* values = nullptr;
  std::vector<WeightedDof> dofs;
};

/// Calls `visit` for each node group of each cell. `map` is the space's layout `with_ghost_cells`.
template <class Visit>
void for_each_group(const CellBlocks& blocks, const SpaceArrays& space, const IndexMap& map,
                    const Visit& visit) {
  const LocalIndex n = space.n_components;
  const LocalIndex n_local_nodes = map.n_local() / n;
  const Constraints& constraints = space.constraints;
  ResolvedGroup group;
  const auto add = [&](int row, LocalIndex dof, double weight) {
    if (space.is_discontinuous() || space.is_dirichlet[dof] == 0)
      group.dofs.push_back({row, dof, weight});
  };
  for (std::size_t cell = 0; cell < blocks.n_cells(); ++cell) {
    group.values = blocks.values.data() + blocks.starts[cell];
    for (const std::vector<int>& nodes : blocks.groups[cell]) {
      group.n_members = nodes.size();
      group.dofs.clear();
      for (int member = 0, row = 0; member < group.n_members; ++member) {
        const LocalIndex stored = blocks.nodes[cell * blocks.n_nodes + nodes[member]];
        for (LocalIndex c = 0; c < n; ++c, ++row) {
          if (stored < n_local_nodes) {
            add(row, stored * n + c, 1);
            continue;
          }
          const std::size_t* range = &constraints.row_starts[(stored - n_local_nodes) * n + c];
          for (std::size_t k = range[0]; k < range[1]; ++k)
            add(row, constraints.masters[k], constraints.weights[k]);
        }
      }
      visit(group);
      group.values += group.n_members * n * (group.n_members + 1) * n;
    }
  }
}

/// A group's matrix in double. Rounding would give a function that is constant on the group 1e-7 of
/// the energy across the cell, which may be more than it has. So each node's own entries are
/// corrected to give the term's result for that function.
void read_corrected(const ResolvedGroup& group, int n, std::vector<double>& matrix) {
  const int size = group.n_members * n;
  matrix.resize(std::size_t{1} * size * size);
  for (int row = 0; row < size; ++row) {
    const float* values = group.values + row * (size + n);
    double* corrected = matrix.data() + row * size;
    std::copy_n(values, size, corrected);
    for (int c = 0; c < n && group.n_members > 1; ++c) {
      double excess = -values[size + c];
      for (int column = c; column < size; column += n) excess += values[column];
      corrected[row - row % n + c] -= excess;
    }
  }
}

/// Names a block. Of the names that its pieces have on several ranks, the least one wins.
struct BlockName {
  static constexpr std::uint64_t too_large = 0;
  static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t key = none;
  /// The rank that gets the block.
  int rank = 0;

  bool exists() const { return key != too_large && key != none; }
  bool lower_to(const BlockName& other) {
    if (other.key >= key) return false;
    *this = other;
    return true;
  }
};

/// For each local DoF, the first DoF of its piece of a block on this rank.
std::vector<LocalIndex> find_pieces(const std::vector<CellBlocks>& terms, const SpaceArrays& space,
                                    const IndexMap& map) {
  SignedClasses pieces(map.n_local());
  const auto join = [&](const ResolvedGroup& group) {
    // The masters of a hanging node lie on several lines, which it must not join.
    const auto hangs = [](const WeightedDof& entry) { return std::abs(entry.weight) != 1; };
    if (group.n_members == 1) return;
    const WeightedDof* previous = nullptr;
    for (const WeightedDof& entry : group.dofs) {
      if (hangs(entry)) continue;
      if (previous) pieces.join(previous->dof, entry.dof, /*opposite=*/false);
      previous = &entry;
    }
  };
  for (const CellBlocks& term : terms) for_each_group(term, space, map, join);
  std::vector<LocalIndex> first(map.n_local());
  for (std::size_t dof = 0; dof < first.size(); ++dof) first[dof] = pieces.find(dof).first;
  return first;
}

/// Gives all copies of each DoF the least of their names.
void share_least(const IndexMap& map, std::vector<BlockName>& names) {
  merge_copies(map, names, [](BlockName& owned, const BlockName& ghost) { owned.lower_to(ghost); });
}

/// The block of each local DoF.
std::vector<BlockName> name_blocks(const std::vector<LocalIndex>& pieces, const IndexMap& map) {
  // On an unstructured mesh, short edges can join whole regions, which no rank could take.
  constexpr LocalIndex largest_piece = 50000;
  std::vector<LocalIndex> sizes(pieces.size());
  for (const LocalIndex first : pieces) ++sizes[first];
  const int rank = mpi::rank(map.communicator());
  std::vector<BlockName> names(pieces.size());
  for (std::size_t dof = 0; dof < names.size(); ++dof) {
    const LocalIndex first = pieces[dof];
    // Scrambled keys spread the blocks evenly over the ranks that they touch.
    const std::uint64_t key =
        scramble(map.first_owned() + first + (std::uint64_t{1} + rank) * map.n_global());
    if (sizes[first] > 1)
      names[dof] = {sizes[first] > largest_piece ? BlockName::too_large : key, rank};
  }
  for (bool changes = mpi::size(map.communicator()) > 1; changes;) {
    share_least(map, names);
    changes = false;
    for (std::size_t dof = 0; dof < names.size(); ++dof)
      changes |= names[pieces[dof]].lower_to(names[dof]);
    for (std::size_t dof = 0; dof < names.size(); ++dof)
      changes |= names[dof].lower_to(names[pieces[dof]]);
    changes = mpi::max(map.communicator(), changes ? 1 : 0) > 0;
  }
  return names;
}

}  // namespace

std::vector<MatrixEntry> block_matrix(const Operator<float>& A) {
  const SpaceArrays& space = *A.terms().front()->domain().space;
  const auto layout = with_ghost_cells(space);
  const IndexMap& map = *layout;
  std::vector<std::uint8_t> directions = short_directions(*space.mesh);
  if (space.is_discontinuous()) import_ghosts(*GhostCells(space).layout(1), directions);
  const LocalTerms<float> local_terms(A);
  local_terms.prepare();
  std::vector<CellBlocks> terms;
  std::vector<LocalIndex> pieces;
  mpi::fail_together(map.communicator(), [&] {
    for (const Term<float>* term : local_terms.list()) terms.emplace_back(*term, directions);
    pieces = find_pieces(terms, space, map);
  });
  const std::vector<BlockName> names = name_blocks(pieces, map);

  Mail<MatrixEntry> mail;
  mpi::fail_together(map.communicator(), [&] {
    std::vector<double> matrix;
    const int n = space.n_components;
    for (const CellBlocks& term : terms)
      for_each_group(term, space, map, [&](const ResolvedGroup& group) {
        read_corrected(group, n, matrix);
        const int size = group.n_members * n;
        for (const WeightedDof& a : group.dofs)
          for (const WeightedDof& b : group.dofs) {
            const BlockName& name = names[a.dof];
            if (!name.exists() || name.key != names[b.dof].key) continue;
            const double value = (matrix[a.row * size + b.row] + matrix[b.row * size + a.row]) / 2;
            const MatrixEntry entry{map.to_global(a.dof), map.to_global(b.dof),
                                    a.weight * value * b.weight};
            // Most entries of a face are zero, and only a diagonal one is needed as such.
            if (entry.row == entry.column || (entry.row > entry.column && value != 0))
              mail[name.rank].push_back(entry);
          }
      });
  });
  mail = deliver(map.communicator(), std::move(mail));
  std::vector<MatrixEntry> entries = std::exchange(mail[mpi::rank(map.communicator())], {});
  for (const auto& [rank, received] : mail)
    entries.insert(entries.end(), received.begin(), received.end());
  return entries;
}

}  // namespace sumac::detail
