#include "user_constraints.h"

#include "../base/exchange.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

ConstraintRows send_to_owners(MPI_Comm comm, const Owners<GlobalIndex>& owners,
                              const std::vector<ConstraintTerm>& terms) {
  Mail<ConstraintTerm> mail;
  for (const ConstraintTerm& term : terms) mail[owners(term.dof)].push_back(term);
  mail = deliver(comm, std::move(mail));
  std::swap(mail[0], mail[mpi::rank(comm)]);

  ConstraintRows rows;
  bool is_first = false;
  for (const auto& [rank, received] : mail)
    for (const auto& [dof, master, value] : received)
      if (master == ConstraintTerm::no_master)
        is_first = rows.emplace(dof, ConstraintRow{{}, value}).second;
      else if (is_first)
        rows[dof].masters.push_back({master, value});
  return rows;
}

/// `AffineConstraints::close` has folded Dirichlet masters into the offsets, where new boundary
/// values would not reach them. So a hanging node gets the mesh's own row.
void restore_hanging_rows(const ConstraintRows& hanging_nodes, int n_components,
                          ConstraintRows& rows) {
  for (const auto& entry : hanging_nodes)
    for (int c = 0; c < n_components; ++c) {
      const auto row = rows.find(entry.first * n_components + c);
      if (row == rows.end())
        throw InputError(
            "from_dealii: the constraints leave a hanging node free. Call "
            "DoFTools::make_hanging_node_constraints.");
      row->second = entry.second;
      for (auto& master : row->second.masters) master.index = master.index * n_components + c;
    }
}

}  // namespace

SpaceArrays constrain_as_given(const MeshState& mesh, int degree, int n_components, Nodes nodes,
                               const std::vector<ConstraintTerm>& terms) {
  MPI_Comm comm = mesh.forest().comm;
  const GlobalIndex first = nodes.first_owned * n_components;
  ConstraintRows rows = send_to_owners(comm, {comm, nodes.n_owned > 0 ? &first : nullptr}, terms);
  mpi::fail_together(comm, [&] { restore_hanging_rows(nodes.rows, n_components, rows); });

  std::vector<std::uint8_t> is_dirichlet(nodes.n_owned * n_components);
  std::vector<double> values(is_dirichlet.size());
  for (auto row = rows.begin(); row != rows.end();)
    if (row->second.masters.empty()) {
      is_dirichlet[row->first - first] = 1;
      values[row->first - first] = row->second.offset;
      row = rows.erase(row);
    } else {
      ++row;
    }

  SpaceArrays space = connect_nodes(mesh, degree, n_components, std::move(nodes), std::move(rows));
  space.is_dirichlet = std::move(is_dirichlet);
  space.dirichlet_values = std::move(values);
  import_ghosts(*space.index_map, space.is_dirichlet);
  import_ghosts(*space.index_map, space.dirichlet_values);
  return space;
}

}  // namespace sumac::detail
