#include "mesh/keepers.h"

#include <map>
#include <set>

#include "mesh/mesh_state.h"
#include "support/simplex_meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

/// The most keepers that one rank would write to, and the most ranks that one keeper would hear
/// from, if `n_ranks` shared a mesh evenly and posted all their vertices, edges and faces.
std::pair<std::size_t, std::size_t> most_partners(const Mesh<3>& mesh, int n_ranks) {
  const detail::RootedForest& forest = mesh.state().own_forest();
  const detail::Keepers keepers(forest, n_ranks);
  const detail::ReferenceEntities reference{forest.cell()};
  std::vector<std::set<int>> written_to(n_ranks);
  std::vector<std::set<int>> heard_from(n_ranks);
  for (std::size_t cell = 0; cell < forest.keys.size(); ++cell)
    for (int entity = 0; entity < reference.size(); ++entity) {
      if (entity == reference.interior()) continue;
      const int rank = static_cast<int>(cell * n_ranks / forest.keys.size());
      const int keeper =
          keepers(name_entity(forest.cell(), forest.trees(), forest.keys[cell], entity, {}).name);
      written_to[rank].insert(keeper);
      heard_from.at(keeper).insert(rank);
    }
  std::pair<std::size_t, std::size_t> most;
  for (int rank = 0; rank < n_ranks; ++rank)
    most = {std::max(most.first, written_to[rank].size()),
            std::max(most.second, heard_from[rank].size())};
  return most;
}

TEST(Keepers, AreFewForEachOfManyRanks) {
  std::map<std::string, Mesh<3>> meshes;
  const auto add = [&](const std::string& name, const Mesh<3>& mesh) -> Mesh<3>& {
    return meshes.emplace(name, mesh).first->second;
  };
  add("one root", Mesh<3>::cube(MPI_COMM_SELF)).refine(5);
  add("many roots", Mesh<3>::box({0, 0, 0}, {1, 1, 1}, {31, 31, 31}, {}, MPI_COMM_SELF));
  add("few tetrahedra", simplex_box<3>(1, MPI_COMM_SELF)).refine(4);
  add("many tetrahedra", simplex_box<3>(17, MPI_COMM_SELF));
  Mesh<3>& graded = add("graded", Mesh<3>::box({0, 0, 0}, {1, 1, 1}, {9, 9, 9}, {}, MPI_COMM_SELF));
  for (double radius = 0.8; radius > 0.1; radius /= 2)
    graded.refine_where([&](const Point<3>& center) { return norm(center) < radius; });

  // A hash of the whole name would give each rank a keeper for each of its hundreds of entities.
  for (const auto& [name, mesh] : meshes) {
    const auto [n_keepers, n_writers] = most_partners(mesh, 400);
    EXPECT_LE(n_keepers, 100U) << name;
    EXPECT_LE(n_writers, 100U) << name;
  }
}

}  // namespace
}  // namespace sumac::testing
