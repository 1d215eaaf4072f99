#include "plain_aggregation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "../base/exchange.h"
#include "grouping.h"
#include "node_aggregates.h"

namespace sumac::detail {
namespace {

constexpr LocalIndex no_aggregate = NodeAggregates::none;

/// The least of the `coupling_strengths` that an aggregate follows.
constexpr float strong_coupling = 0.9F;

/// Reads a matrix from `assemble` by blocks, of which there is one for each pair of neighbors.
struct NodeBlocks {
  SparseMatrix<double> matrix;
  std::size_t n;

  /// The number of a node's first block, where the blocks of all nodes are counted in a row.
  SUMAC_FUNCTION std::size_t start(std::size_t node) const {
    return matrix.starts(node * n) / (n * n);
  }
  /// Where row c of a node's k-th block starts in the matrix.
  SUMAC_FUNCTION std::size_t place(std::size_t node, std::size_t k, std::size_t c) const {
    return matrix.starts(node * n + c) + k * n;
  }
};

DeviceArray<double> inverse_diagonal_sizes(const SparseMatrix<double>& matrix) {
  DeviceArray<double> inverses("inverse_diagonal", matrix.n_rows());
  for_each_index(
      "inverse_diagonal", matrix.n_rows(), KOKKOS_LAMBDA(std::size_t row) {
        for (std::size_t k = matrix.starts(row); k < matrix.starts(row + 1); ++k)
          if (matrix.columns(k) == row && matrix.values(k) != 0)
            inverses(row) = 1 / std::fabs(matrix.values(k));
      });
  return inverses;
}

/// The graph of the nodes. Its values are the blocks' norms after scaling the diagonal to one,
/// times the number of the node's blocks. In a Laplacian these are near one, unless they cross a
/// jump in the coefficient.
HostRows<float> coupling_strengths(const NodeBlocks& blocks) {
  const std::size_t n = blocks.n;
  const std::size_t n_nodes = blocks.matrix.n_rows() / n;
  const auto scales = inverse_diagonal_sizes(blocks.matrix);
  const auto starts = allocate<std::size_t>("graph_starts", n_nodes + 1);
  const auto neighbors = allocate<LocalIndex>("graph", blocks.matrix.values.size() / (n * n));
  const auto strengths = allocate<float>("strengths", neighbors.size());
  for_each_index(
      "coupling_strengths", n_nodes + 1, KOKKOS_LAMBDA(std::size_t node) {
        const std::size_t first = starts(node) = blocks.start(node);
        const std::size_t count = node < n_nodes ? blocks.start(node + 1) - first : 0;
        for (std::size_t k = 0; k < count; ++k) {
          const LocalIndex column = blocks.matrix.columns(blocks.place(node, k, 0));
          double sum = 0;
          for (std::size_t c = 0; c < n; ++c)
            for (std::size_t d = 0; d < n; ++d) {
              const double value = blocks.matrix.values(blocks.place(node, k, c) + d);
              sum += value * scales(node * n + c) * value * scales(column + d);
            }
          neighbors(first + k) = column / n;
          strengths(first + k) = count * std::sqrt(sum / n);
        }
      });
  return {download(starts), download(neighbors), download(strengths)};
}

/// Follows weak couplings only if there are no strong ones, as beside a large lumped mass.
NodeAggregates find_aggregates(const HostRows<float>& graph, std::size_t n_nodes, MPI_Comm comm) {
  NodeAggregates aggregates(graph, n_nodes, strong_coupling);
  if (mpi::max(comm, aggregates.count) > 0) return aggregates;
  return {graph, n_nodes, 0};
}

/// Collective. Extends the aggregates and their basis to the ghosts of `fine`. Returns the layout
/// of the coarse level, which numbers the ghosts' aggregates after our own.
std::shared_ptr<const IndexMap> add_ghost_aggregates(const IndexMap& fine, std::size_t n,
                                                     NodeAggregates& aggregates,
                                                     std::vector<std::vector<double>>& basis) {
  const std::size_t m = basis.size();
  auto map = std::make_shared<const IndexMap>(fine.communicator(), aggregates.count * m);
  if (mpi::size(fine.communicator()) == 1) return map;
  for (std::vector<double>& vector : basis) import_ghosts(fine, vector);
  std::vector<GlobalIndex> first_rows(fine.n_local(), -1);
  for (std::size_t node = 0; node < aggregates.of_node.size(); ++node)
    if (aggregates.of_node[node] != no_aggregate)
      first_rows[node * n] = map->to_global(aggregates.of_node[node] * m);
  import_ghosts(fine, first_rows);

  std::vector<GlobalIndex> ghosts;
  for (std::size_t dof = fine.n_owned(); dof < fine.n_local(); dof += n)
    for (std::size_t i = 0; i < m && first_rows[dof] >= 0; ++i)
      ghosts.push_back(first_rows[dof] + i);
  sort_unique(ghosts);
  map = std::make_shared<const IndexMap>(fine.communicator(), map->n_owned(), std::move(ghosts));
  for (std::size_t dof = fine.n_owned(); dof < fine.n_local(); dof += n)
    aggregates.of_node.push_back(first_rows[dof] < 0 ? no_aggregate
                                                     : map->to_local(first_rows[dof]) / m);
  aggregates.count = map->n_local() / m;
  return map;
}

/// Which aggregates couple, for `m` rows to an aggregate.
struct CoarsePattern {
  CoarsePattern(const HostRows<float>& graph, const NodeAggregates& aggregates, std::size_t m)
      : members(members_of(aggregates)), targets(graph.columns.size(), no_aggregate) {
    std::vector<LocalIndex> neighbors;
    std::vector<LocalIndex> positions(aggregates.count, no_aggregate);
    for (std::size_t aggregate = 0; aggregate < aggregates.count; ++aggregate) {
      const auto for_each_block = [&](const auto& visit) {
        for (std::size_t i = members.starts[aggregate]; i < members.starts[aggregate + 1]; ++i) {
          const LocalIndex node = members.columns[i];
          for (std::size_t k = graph.starts[node]; k < graph.starts[node + 1]; ++k)
            if (const LocalIndex other = aggregates.of_node[graph.columns[k]];
                other != no_aggregate)
              visit(k, other);
        }
      };
      for_each_block([&](std::size_t /*block*/, LocalIndex other) {
        if (std::exchange(positions[other], 0) == no_aggregate) neighbors.push_back(other);
      });
      std::sort(neighbors.begin(), neighbors.end());
      for (std::size_t i = 0; i < neighbors.size(); ++i) positions[neighbors[i]] = i;
      for_each_block(
          [&](std::size_t block, LocalIndex other) { targets[block] = positions[other]; });
      append_rows(neighbors, m);
      for (const LocalIndex other : neighbors) positions[other] = no_aggregate;
      neighbors.clear();
    }
  }

  void append_rows(const std::vector<LocalIndex>& neighbors, std::size_t m) {
    for (std::size_t row = 0; row < m; ++row) {
      for (const LocalIndex other : neighbors)
        for (std::size_t i = 0; i < m; ++i) rows.columns.push_back(other * m + i);
      rows.starts.push_back(rows.columns.size());
    }
  }

  HostRows<float> members;
  /// For each fine block, which of the blocks in its aggregate's rows it adds to.
  std::vector<LocalIndex> targets;
  /// The pattern of the coarse matrix, without values.
  HostRows<double> rows;
};

/// Sums one row of P^T A P, in a fixed order.
struct GalerkinRow {
  NodeBlocks blocks;
  std::size_t m;
  DeviceArray<const std::size_t> member_starts;
  DeviceArray<const LocalIndex> members;
  DeviceArray<const LocalIndex> targets;
  /// The entries of P, as [DoF][basis vector of its aggregate].
  DeviceArray<const double> basis;
  DeviceArray<const std::size_t> starts;
  DeviceArray<double> values;

  SUMAC_FUNCTION void operator()(std::size_t row) const {
    const std::size_t n = blocks.n;
    for (std::size_t i = member_starts(row / m); i < member_starts(row / m + 1); ++i) {
      const std::size_t node = members(i);
      const double* left = &basis(node * n * m + row % m);
      const std::size_t first = blocks.start(node);
      const std::size_t count = blocks.start(node + 1) - first;
      for (std::size_t k = 0; k < count; ++k) {
        if (targets(first + k) == no_aggregate) continue;
        double* sums = &values(starts(row) + targets(first + k) * m);
        const double* right = &basis(blocks.matrix.columns(blocks.place(node, k, 0)) * m);
        for (std::size_t d = 0; d < n; ++d) {
          double product = 0;
          for (std::size_t c = 0; c < n; ++c)
            product += left[c * m] * blocks.matrix.values(blocks.place(node, k, c) + d);
          for (std::size_t j = 0; j < m; ++j) sums[j] += product * right[d * m + j];
        }
      }
    }
  }
};

HostRows<double> galerkin_product(const NodeBlocks& blocks, CoarsePattern pattern,
                                  const std::vector<std::vector<double>>& basis) {
  const std::size_t m = basis.size();
  std::vector<double> by_dof(blocks.matrix.n_rows() * m);
  for (std::size_t dof = 0; dof < blocks.matrix.n_rows(); ++dof)
    for (std::size_t i = 0; i < m; ++i) by_dof[dof * m + i] = basis[i][dof];
  const GalerkinRow sum_row{blocks,
                            m,
                            borrow("aggregate_starts", pattern.members.starts),
                            borrow("aggregates", pattern.members.columns),
                            borrow("coarse_blocks", pattern.targets),
                            borrow("aggregate_basis", by_dof),
                            borrow("coarse_starts", pattern.rows.starts),
                            DeviceArray<double>("coarse_values", pattern.rows.columns.size())};
  for_each_index("galerkin_product", pattern.rows.starts.size() - 1, sum_row);
  pattern.rows.values = download(sum_row.values);
  return std::move(pattern.rows);
}

HostRows<float> plain_prolongation(const NodeAggregates& aggregates, std::size_t n,
                                   const std::vector<std::vector<double>>& basis) {
  HostRows<float> rows;
  for (std::size_t node = 0; node < aggregates.of_node.size(); ++node)
    for (std::size_t dof = node * n; dof < (node + 1) * n; ++dof) {
      for (std::size_t i = 0; i < basis.size(); ++i)
        if (aggregates.of_node[node] != no_aggregate && basis[i][dof] != 0) {
          rows.columns.push_back(aggregates.of_node[node] * basis.size() + i);
          rows.values.push_back(basis[i][dof]);
        }
      rows.starts.push_back(rows.columns.size());
    }
  return rows;
}

}  // namespace

PlainLevel aggregate_on_device(const SparseMatrix<double>& matrix, const IndexMap& map,
                               int block_size, std::vector<std::vector<double>> modes) {
  const LogEvent event("plain aggregation");
  MPI_Comm comm = map.communicator();
  const NodeBlocks blocks{matrix, static_cast<std::size_t>(block_size)};
  HostRows<float> graph;
  mpi::fail_together(comm, [&] { graph = coupling_strengths(blocks); });
  NodeAggregates aggregates = find_aggregates(graph, map.n_owned() / blocks.n, comm);

  PlainLevel level;
  mpi::fail_together(comm, [&] {
    level.modes = orthonormalize_on(aggregates, blocks.n, modes);
    level.prolongation = plain_prolongation(aggregates, blocks.n, modes);
  });
  level.map = add_ghost_aggregates(map, blocks.n, aggregates, modes);
  mpi::fail_together(comm, [&] {
    level.share = galerkin_product(blocks, CoarsePattern(graph, aggregates, modes.size()), modes);
  });
  return level;
}

}  // namespace sumac::detail
