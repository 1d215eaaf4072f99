#include "node_aggregates.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sumac::detail {
namespace {

/// A coupling matters to a node from this fraction of its strongest one on.
constexpr float relevant_fraction = 0.25F;

float strongest_coupling(const HostRows<float>& graph, std::size_t node) {
  float strongest = 0;
  for (std::size_t k = graph.starts[node]; k < graph.starts[node + 1]; ++k)
    if (graph.columns[k] != node) strongest = std::max(strongest, graph.values[k]);
  return strongest;
}

}  // namespace

// The greedy method of Vanek, Mandel and Brezina (Computing 56, 1996).
NodeAggregates::NodeAggregates(const HostRows<float>& graph, std::size_t n_nodes, float threshold)
    : of_node(n_nodes, none) {
  const auto for_each_neighbor = [&](std::size_t node, float least, const auto& visit) {
    for (std::size_t k = graph.starts[node]; k < graph.starts[node + 1]; ++k)
      if (const LocalIndex other = graph.columns[k];
          graph.values[k] > least && other < n_nodes && other != node)
        visit(other, graph.values[k]);
  };
  const auto gather_around = [&](std::size_t node, float least) {
    for_each_neighbor(node, least, [&](LocalIndex other, float /*strength*/) {
      if (of_node[other] == none) of_node[other] = count;
    });
    of_node[node] = count++;
  };

  // A node whose strong neighbors are all free forms an aggregate with them.
  for (std::size_t node = 0; node < n_nodes; ++node) {
    if (of_node[node] != none) continue;
    bool has_neighbors = false;
    bool are_free = true;
    for_each_neighbor(node, threshold, [&](LocalIndex other, float /*strength*/) {
      has_neighbors = true;
      are_free &= of_node[other] == none;
    });
    if (has_neighbors && are_free) gather_around(node, threshold);
  }

  // Each remaining node joins the aggregate to which it is most strongly coupled.
  const std::vector<LocalIndex> cores = of_node;
  for (std::size_t node = 0; node < n_nodes; ++node) {
    if (cores[node] != none) continue;
    float best = relevant_fraction * strongest_coupling(graph, node);
    for_each_neighbor(node, best, [&](LocalIndex other, float strength) {
      if (cores[other] == none || strength <= best) return;
      best = strength;
      of_node[node] = cores[other];
    });
  }

  // A node that is left out acts on its neighbors like a Dirichlet node, so the remaining nodes
  // form new aggregates. Most of them lie among the nodes of other ranks.
  for (std::size_t node = 0; node < n_nodes; ++node) {
    if (of_node[node] != none) continue;
    const float strongest = strongest_coupling(graph, node);
    if (strongest > relevant_fraction * threshold)
      gather_around(node, relevant_fraction * strongest);
  }
}

HostRows<float> members_of(const NodeAggregates& aggregates) {
  HostRows<float> members;
  // An aggregate's cursor lies one place behind its start, so it ends up as the start of the next.
  members.starts.assign(aggregates.count + 2, 0);
  for (const LocalIndex aggregate : aggregates.of_node)
    if (aggregate != NodeAggregates::none) ++members.starts[aggregate + 2];
  std::partial_sum(members.starts.begin(), members.starts.end(), members.starts.begin());
  members.columns.resize(members.starts.back());
  for (std::size_t node = 0; node < aggregates.of_node.size(); ++node)
    if (const LocalIndex aggregate = aggregates.of_node[node]; aggregate != NodeAggregates::none)
      members.columns[members.starts[aggregate + 1]++] = node;
  members.starts.pop_back();
  return members;
}

std::vector<std::vector<double>> orthonormalize_on(const NodeAggregates& aggregates,
                                                   std::size_t block_size,
                                                   std::vector<std::vector<double>>& modes) {
  const std::size_t n_modes = modes.size();
  const HostRows<float> members = members_of(aggregates);
  std::vector coefficients(n_modes, std::vector<double>(aggregates.count * n_modes));
  std::vector<std::size_t> dofs;
  const auto product = [&](const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (const std::size_t dof : dofs) sum += a[dof] * b[dof];
    return sum;
  };
  for (std::size_t aggregate = 0; aggregate < aggregates.count; ++aggregate) {
    dofs.clear();
    for (std::size_t k = members.starts[aggregate]; k < members.starts[aggregate + 1]; ++k)
      for (std::size_t c = 0; c < block_size; ++c)
        dofs.push_back(members.columns[k] * block_size + c);
    for (std::size_t i = 0; i < n_modes; ++i) {
      std::vector<double>& mode = modes[i];
      double* own = coefficients[i].data() + aggregate * n_modes;
      const double given_norm = std::sqrt(product(mode, mode));
      for (std::size_t j = 0; j < i; ++j) {
        own[j] = product(mode, modes[j]);
        for (const std::size_t dof : dofs) mode[dof] -= own[j] * modes[j][dof];
      }
      // Nodes on a line cannot turn about it, and leave only rounding errors of that mode.
      const double norm = std::sqrt(product(mode, mode));
      own[i] = norm > 1e-9 * given_norm ? norm : 0;
      const double factor = own[i] > 0 ? 1 / norm : 0;
      for (const std::size_t dof : dofs) mode[dof] *= factor;
    }
  }
  return coefficients;
}

}  // namespace sumac::detail
