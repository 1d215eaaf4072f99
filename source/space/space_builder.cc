#include "space_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "../base/exchange.h"
#include "../mesh/split_hint.h"
#include "sumac/base/detail/polynomials.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"
#include "sumac/space/function_space.h"

namespace sumac::detail {
namespace {

using Master = ConstraintRow::Master;

/// A hash of the node numbering. The same cells may be numbered otherwise if they grew from other
/// roots, or came from deal.II.
std::uint64_t hash_of(const CellNodes& nodes) {
  const auto hash_bytes = [](const auto& list) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(list.data()), list.size() * sizeof list[0]});
  };
  return hash_in(hash_bytes(nodes.entries), hash_bytes(nodes.orientations));
}

/// The DoFs that this rank owns.
struct OwnedRange {
  GlobalIndex first;
  GlobalIndex size;

  bool contains(GlobalIndex index) const { return index >= first && index < first + size; }
};

/// Adds the owners' rows for `wanted`, for all masters, and for their masters in turn.
void fetch_rows(MPI_Comm comm, const OwnedRange& owned, std::vector<GlobalIndex> wanted,
                ConstraintRows& rows) {
  const Owners owners(comm, owned.size > 0 ? &owned.first : nullptr);
  std::unordered_set<GlobalIndex> seen(wanted.begin(), wanted.end());
  const auto want_masters = [&](const ConstraintRow& row) {
    for (const Master& master : row.masters)
      if (!owned.contains(master.index) && seen.insert(master.index).second)
        wanted.push_back(master.index);
  };
  for (const auto& entry : rows) want_masters(entry.second);

  // A row travels as its masters, after one entry that holds `is_hanging` and the offset.
  const auto pack = [&](GlobalIndex dof, std::vector<Master>& packed) {
    const auto found = rows.find(dof);
    if (found == rows.end()) return;
    const ConstraintRow& row = found->second;
    packed.push_back({row.is_hanging, row.offset});
    packed.insert(packed.end(), row.masters.begin(), row.masters.end());
  };
  while (mpi::sum(comm, static_cast<std::int64_t>(wanted.size())) > 0) {
    const auto asked = std::exchange(wanted, {});
    const auto answers = ask<Master>(comm, asked, owners, pack);
    for (std::size_t k = 0; k < asked.size(); ++k) {
      if (answers.size(k) == 0) continue;
      const Master* head = answers[k];
      want_masters(
          rows[asked[k]] = {{head + 1, head + answers.size(k)}, head->weight, head->index != 0});
    }
  }
}

/// Lists each master once. Sorting by weight as well makes all ranks round alike.
std::vector<Master> merged(std::vector<Master> masters) {
  std::sort(masters.begin(), masters.end(), [](const Master& a, const Master& b) {
    return std::tie(a.index, a.weight) < std::tie(b.index, b.weight);
  });
  std::vector<Master> result;
  for (const Master& master : masters)
    if (!result.empty() && result.back().index == master.index)
      result.back().weight += master.weight;
    else
      result.push_back(master);
  return result;
}

bool has_constrained_master(const ConstraintRow& row, const ConstraintRows& rows) {
  return std::any_of(row.masters.begin(), row.masters.end(),
                     [&](const Master& master) { return rows.count(master.index) > 0; });
}

/// Substitutes until no master is constrained.
ConstraintRow without_chains(ConstraintRow row, const ConstraintRows& rows) {
  constexpr int longest_chain = 1000;
  for (int link = 0; has_constrained_master(row, rows); ++link) {
    if (link == longest_chain)
      throw InputError("The constraints form a cycle: some DoF depends on itself.");
    std::vector<Master> masters;
    for (const Master& master : row.masters) {
      const auto inner = rows.find(master.index);
      if (inner == rows.end()) {
        masters.push_back(master);
        continue;
      }
      row.offset += master.weight * inner->second.offset;
      for (const auto& [index, weight] : inner->second.masters)
        masters.push_back({index, master.weight * weight});
    }
    row.masters = merged(std::move(masters));
  }
  return row;
}

/// Takes out the row of each of `dofs`. A DoF without one becomes its own master.
std::vector<ConstraintRow> resolved_rows(const std::vector<GlobalIndex>& dofs,
                                         ConstraintRows rows) {
  // All chains are followed before any row is moved. Most rows have none, and are not copied.
  std::vector<ConstraintRow> result(dofs.size());
  std::vector<ConstraintRow*> as_given(dofs.size());
  for (std::size_t k = 0; k < dofs.size(); ++k) {
    const auto row = rows.find(dofs[k]);
    if (row == rows.end())
      result[k].masters = {{dofs[k], 1}};
    else if (has_constrained_master(row->second, rows))
      result[k] = without_chains(row->second, rows);
    else
      as_given[k] = &row->second;
  }
  for (std::size_t k = 0; k < dofs.size(); ++k)
    if (as_given[k]) result[k] = std::move(*as_given[k]);
  return result;
}

std::vector<GlobalIndex> dofs_of(const std::vector<GlobalIndex>& nodes, int n_components) {
  std::vector<GlobalIndex> dofs;
  for (const GlobalIndex node : nodes)
    for (int c = 0; c < n_components; ++c) dofs.push_back(node * n_components + c);
  return dofs;
}

/// The constrained nodes of our cells, in the order of their local indices.
std::vector<GlobalIndex> constrained_nodes(const Nodes& nodes, int n_components,
                                           const ConstraintRows& rows) {
  const OwnedRange owned{nodes.first_owned, static_cast<GlobalIndex>(nodes.n_owned)};
  const std::unordered_set<GlobalIndex> ghosts(nodes.ghosts.begin(), nodes.ghosts.end());
  std::vector<GlobalIndex> result;
  for (const auto& entry : rows) {
    const GlobalIndex node = entry.first / n_components;
    if (owned.contains(node) || ghosts.count(node) > 0) result.push_back(node);
  }
  sort_unique(result);
  std::stable_partition(result.begin(), result.end(),
                        [&](GlobalIndex n) { return owned.contains(n); });
  return result;
}

Constraints to_local_constraints(const IndexMap& map, int n_components,
                                 const std::vector<GlobalIndex>& nodes,
                                 const std::vector<ConstraintRow>& rows) {
  Constraints constraints;
  for (const GlobalIndex node : nodes)
    constraints.nodes.push_back(map.to_local(node * n_components) / n_components);
  constraints.is_hanging.resize(nodes.size());
  std::size_t n_masters = 0;
  for (const ConstraintRow& row : rows) n_masters += row.masters.size();
  constraints.masters.reserve(n_masters);
  constraints.weights.reserve(n_masters);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (const auto& [index, weight] : rows[r].masters) {
      constraints.masters.push_back(map.to_local(index));
      constraints.weights.push_back(weight);
    }
    constraints.row_starts.push_back(constraints.masters.size());
    constraints.offsets.push_back(rows[r].offset);
    if (rows[r].is_hanging) constraints.is_hanging[r / n_components] = 1;
  }
  return constraints;
}

/// Applies each row for a node to each of its components.
ConstraintRows for_each_component(ConstraintRows node_rows, int n_components) {
  if (n_components == 1) return node_rows;
  ConstraintRows rows(node_rows.size() * n_components);
  for (const auto& [node, node_row] : node_rows)
    for (int c = 0; c < n_components; ++c)
      for (Master& master : (rows[node * n_components + c] = node_row).masters)
        master.index = master.index * n_components + c;
  return rows;
}

}  // namespace

void check_element(const MeshState& mesh, int degree, int n_components) {
  constexpr int max_degree = FunctionSpace<2>::max_degree;
  if (degree < 1 || degree > max_degree)
    throw InputError(
        fmt::format("The degree is {}, and must be from 1 to {}.", degree, max_degree));
  const Forest& forest = mesh.forest();
  if (forest.cell().is_simplex() && degree > max_simplex_degree)
    throw InputError(fmt::format(
        "The degree is {}, and must be from 1 to {} on triangles and tetrahedra. For a higher one, "
        "split them: {}.",
        degree, max_simplex_degree, split_hint));
  if (n_components < 1)
    throw InputError(fmt::format("A space needs at least one component, not {}.", n_components));
  const double n_dofs = mpi::max(forest.comm, static_cast<double>(forest.keys.size())) *
                        power(degree, forest.dimension) * n_components / forest.cell().n_per_cube();
  if (n_dofs > IndexMap::max_local_size)
    throw InputError(
        fmt::format("A rank would have {:.3g} DoFs or more, and the limit is {}. Use more ranks.",
                    n_dofs, IndexMap::max_local_size));
}

SpaceArrays connect_nodes(const MeshState& mesh, int degree, int n_components, Nodes nodes,
                          ConstraintRows rows) {
  MPI_Comm comm = mesh.forest().comm;
  const OwnedRange owned{nodes.first_owned * n_components,
                         static_cast<GlobalIndex>(nodes.n_owned) * n_components};
  std::vector<GlobalIndex> constrained;
  std::vector<ConstraintRow> resolved;
  if (mpi::sum(comm, static_cast<std::int64_t>(rows.size())) > 0) {
    fetch_rows(comm, owned, dofs_of(nodes.ghosts, n_components), rows);
    constrained = constrained_nodes(nodes, n_components, rows);
    mpi::fail_together(comm, [&] {
      resolved = resolved_rows(dofs_of(constrained, n_components), std::move(rows));
    });
  }

  std::vector<GlobalIndex> ghosts = nodes.ghosts;
  for (const ConstraintRow& row : resolved)
    for (const Master& master : row.masters)
      if (!owned.contains(master.index)) ghosts.push_back(master.index / n_components);
  sort_unique(ghosts);

  SpaceArrays space;
  space.mesh = mesh.arrays();
  space.degree = degree;
  space.n_components = n_components;
  space.index_map = std::make_shared<IndexMap>(
      comm, owned.size, dofs_of(ghosts, n_components), 2 * resolved.size(),
      hash_in(hash_in(hash_in(space.mesh->fingerprint, degree), n_components),
              hash_of(nodes.cell_nodes)));
  space.constraints = to_local_constraints(*space.index_map, n_components, constrained, resolved);
  space.cell_nodes = std::move(nodes.cell_nodes);

  std::vector<LocalIndex> sorted_place;
  for (const GlobalIndex ghost : nodes.ghosts)
    sorted_place.push_back(space.index_map->to_local(ghost * n_components) / n_components);
  if (!sorted_place.empty())
    for (LocalIndex& node : space.cell_nodes.entries)
      if (node >= nodes.n_owned) node = sorted_place[node - nodes.n_owned];
  return space;
}

std::shared_ptr<const SpaceArrays> build_space(const MeshState& mesh, int degree, int n_components,
                                               const DirichletPlaces& dirichlet) {
  const LogEvent event("numbering");
  Nodes nodes = mesh.forest().number_nodes(degree);
  ConstraintRows rows = for_each_component(std::move(nodes.rows), n_components);
  auto space = std::make_shared<SpaceArrays>(
      connect_nodes(mesh, degree, n_components, std::move(nodes), std::move(rows)));
  space->is_dirichlet = dofs_at(*space, dirichlet);
  return space;
}

}  // namespace sumac::detail
