#include "sumac/space/detail/coarsening.h"

#include <fmt/format.h>

#include <cmath>

#include "../mesh/cell_locator.h"
#include "../mesh/tensor_grid.h"
#include "cell_values.h"
#include "space_builder.h"

namespace sumac::detail {
namespace {

CoarseCells on_merged_cells(const Forest& fine, const Forest& coarse, const SpaceArrays& space) {
  const CellLocator locator(coarse);
  const auto child_number = [&](const CellKey& key, std::size_t parent) -> std::uint8_t {
    return coarse.keys[parent].level == key.level ? CoarseCells::same_cell
                                                  : key.child_number(fine.dimension, key.level);
  };
  CoarseCells cells;
  cells.parent.resize(fine.keys.size());
  cells.child.resize(fine.keys.size());
  std::vector<std::size_t> remote_cells;
  std::vector<CellKey> remote_keys;
  const int rank = mpi::rank(fine.comm);
  for (std::size_t cell = 0; cell < fine.keys.size(); ++cell) {
    const CellKey& key = fine.keys[cell];
    if (locator(key) == rank) {
      cells.parent[cell] = locator.local_cell(key);
      cells.child[cell] = child_number(key, cells.parent[cell]);
    } else {
      remote_cells.push_back(cell);
      remote_keys.push_back(key);
    }
  }

  const int n_nodes = space.element().nodes_per_cell();
  const auto answers =
      ask<GlobalIndex>(fine.comm, remote_keys, locator, [&](const CellKey& key, auto& answer) {
        const std::size_t parent = locator.local_cell(key);
        answer.push_back(child_number(key, parent));
        for (int i = 0; i < n_nodes; ++i)
          answer.push_back(global_node(space, space.cell_nodes(parent, i)));
      });
  for (std::size_t k = 0; k < remote_cells.size(); ++k) {
    cells.parent[remote_cells[k]] = coarse.keys.size() + k;
    cells.child[remote_cells[k]] = *answers[k];
    cells.remote_nodes.insert(cells.remote_nodes.end(), answers[k] + 1, answers[k] + 1 + n_nodes);
  }
  return cells;
}

/// Flags the local DoFs that are Dirichlet or have masters. With `hanging_only`, periodic and user
/// constraints do not count.
std::vector<std::uint8_t> flag_constrained_dofs(const SpaceArrays& space, bool hanging_only) {
  auto flags = space.is_dirichlet;
  const Constraints& constraints = space.constraints;
  const std::size_t n = space.n_components;
  for (std::size_t row = 0; row < constraints.offsets.size(); ++row) {
    const LocalIndex dof = constraints.nodes[row / n] * n + row % n;
    if (constraints.masters[constraints.row_starts[row]] != dof &&
        (!hanging_only || constraints.is_hanging[row / n]))
      flags[dof] = 1;
  }
  return flags;
}

/// The boundary faces on which a component is prescribed, read off a space of degree 2 or more.
FaceFlags dirichlet_faces(const SpaceArrays& space) {
  const auto is_constrained = flag_constrained_dofs(space, true);
  FaceFlags flags;
  for (const BoundaryFace& face : space.mesh->boundary_faces) {
    const auto on_face = face_indices(space.mesh->dim, space.degree + 1, face.face);
    for (int c = 0; c < space.n_components; ++c)
      flags.push_back(std::all_of(on_face.begin(), on_face.end(), [&](int i) {
        return is_constrained[space.cell_nodes(face.cell, i) * space.n_components + c];
      }));
  }
  return flags;
}

/// The space of a lower degree on a mesh from deal.II, or null if the user's constraints have no
/// counterpart there.
std::shared_ptr<const SpaceArrays> lower_user_space(const MeshState& mesh, const SpaceArrays& fine,
                                                    int degree) {
  const DirichletPlaces faces{dirichlet_faces(fine)};
  if (fine.is_from_dealii) {
    const auto given = flag_constrained_dofs(fine, false);
    const auto rebuilt =
        flag_constrained_dofs(*build_space(mesh, fine.degree, fine.n_components, faces), false);
    const bool agree =
        std::equal(given.begin(), given.begin() + fine.index_map->n_owned(), rebuilt.begin());
    if (mpi::min(mesh.forest().comm, agree) == 0) return nullptr;
  }
  return build_space(mesh, degree, fine.n_components, faces);
}

/// Collective. Whether a discontinuous space has a periodic face on any rank.
bool has_periodic_faces(const SpaceArrays& space) {
  const auto& pairs = space.faces->pairs;
  const auto is_periodic = [](const FacePair& pair) { return pair.is_periodic; };
  return mpi::max(space.index_map->communicator(),
                  std::any_of(pairs.begin(), pairs.end(), is_periodic)) > 0;
}

/// Builds a level's space without the public constructor, which refuses a Dirichlet vertex that
/// hangs. On a level such a vertex fixes a whole edge or face, which only makes the coarse space
/// smaller.
template <int dim>
FunctionSpace<dim> level_space(const FunctionSpace<dim>& fine, const Mesh<dim>& mesh, int degree) {
  const int n = fine.n_components();
  return {
      mesh,
      build_space(mesh.state(), degree, n, dirichlet_places(*mesh.arrays(), n, fine.dirichlet())),
      fine.dirichlet()};
}

std::vector<double> average(const Forest& fine, const Forest& coarse,
                            const std::vector<double>& values, std::size_t n) {
  mpi::fail_together(fine.comm, [&] {
    if (fine.roots != coarse.roots) throw UsageError("average_onto: the meshes are unrelated.");
    if (values.size() != fine.keys.size() * n)
      throw UsageError(fmt::format("average_onto: got {} values for {} cells with {} each.",
                                   values.size(), fine.keys.size(), n));
  });
  const CellLocator locator(coarse);
  Mail<CellKey> keys;
  Mail<double> sent;
  for (std::size_t cell = 0; cell < fine.keys.size(); ++cell) {
    const int rank = locator(fine.keys[cell]);
    keys[rank].push_back(fine.keys[cell]);
    std::vector<double>& list = sent[rank];
    list.insert(list.end(), values.begin() + cell * n, values.begin() + (cell + 1) * n);
  }
  keys = deliver(fine.comm, std::move(keys));
  sent = deliver(fine.comm, std::move(sent), ranks_of(keys));

  std::vector<double> means(coarse.keys.size() * n);
  mpi::fail_together(fine.comm, [&] {
    for (const auto& [rank, its_keys] : keys) {
      const double* value = sent[rank].data();
      for (const CellKey& key : its_keys) {
        const std::size_t cell = locator.local_cell(key);
        const int n_merges = key.level - coarse.keys[cell].level;
        if (n_merges < 0) throw UsageError("average_onto: the second mesh is not the coarser one.");
        const double share = std::ldexp(1.0, -fine.dimension * n_merges);
        for (std::size_t i = 0; i < n; ++i) means[cell * n + i] += share * *value++;
      }
    }
  });
  return means;
}

}  // namespace

template <int dim>
CoarseSpace<dim> make_continuous(const FunctionSpace<dim>& fine) {
  const Forest& forest = fine.mesh().state().forest();
  if (forest.is_users_triangulation && has_periodic_faces(*fine.arrays()))
    throw UsageError(
        "Multigrid reaches a discontinuous space through the continuous one, which it cannot make "
        "periodic on a triangulation from deal.II. Use a periodic sumac::Mesh, or precondition "
        "with Jacobi or DirectSolver.");
  return {level_space(fine, fine.mesh(), fine.degree()), {}};
}

template <int dim>
std::optional<CoarseSpace<dim>> coarsen_degree(const FunctionSpace<dim>& fine, int degree) {
  if (degree < 1 || degree >= fine.degree())
    throw UsageError(fmt::format("Degree {} cannot be coarsened to {}.", fine.degree(), degree));
  const Mesh<dim>& mesh = fine.mesh();
  if (!mesh.state().forest().is_users_triangulation) return {{level_space(fine, mesh, degree), {}}};
  const auto arrays = lower_user_space(mesh.state(), *fine.arrays(), degree);
  if (!arrays) return {};
  return {{{mesh, arrays}, {}}};
}

template <int dim>
std::optional<CoarseSpace<dim>> coarsen_mesh(const FunctionSpace<dim>& fine) {
  const MeshState& state = fine.mesh().state();
  const auto& coarser = state.coarser();
  if (!coarser) return {};
  const FunctionSpace<dim> space = level_space(fine, Mesh<dim>(coarser), fine.degree());
  return {{space, on_merged_cells(state.forest(), coarser->forest(), *space.arrays())}};
}

template <int dim>
std::vector<double> average_onto(const Mesh<dim>& fine, const Mesh<dim>& coarse,
                                 const std::vector<double>& values, std::size_t n_per_cell) {
  return average(fine.state().forest(), coarse.state().forest(), values, n_per_cell);
}

template CoarseSpace<2> make_continuous(const FunctionSpace<2>&);
template CoarseSpace<3> make_continuous(const FunctionSpace<3>&);
template std::optional<CoarseSpace<2>> coarsen_degree(const FunctionSpace<2>&, int);
template std::optional<CoarseSpace<3>> coarsen_degree(const FunctionSpace<3>&, int);
template std::optional<CoarseSpace<2>> coarsen_mesh(const FunctionSpace<2>&);
template std::optional<CoarseSpace<3>> coarsen_mesh(const FunctionSpace<3>&);
template std::vector<double> average_onto(const Mesh<2>&, const Mesh<2>&,
                                          const std::vector<double>&, std::size_t);
template std::vector<double> average_onto(const Mesh<3>&, const Mesh<3>&,
                                          const std::vector<double>&, std::size_t);

}  // namespace sumac::detail
