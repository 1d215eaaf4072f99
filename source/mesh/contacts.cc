#include "contacts.h"

#include "../base/exchange.h"
#include "keepers.h"
#include "rooted_forest.h"

namespace sumac::detail {
namespace {

/// One rank's message that it has an entity.
struct Claim {
  /// The name that the entity shares with its periodic images, and its own.
  EntityName shared_name;
  EntityName own_name;
  EntityOfCell holder;
  LocalIndex number;

  friend bool operator<(const Claim& a, const Claim& b) {
    return std::tie(a.shared_name, a.own_name, a.holder.rank) <
           std::tie(b.shared_name, b.own_name, b.holder.rank);
  }
};

/// The name that tells an entity from its periodic images.
EntityName own_name(const RootedForest& forest, const CellKey& key, int entity) {
  return name_entity(forest.cell(), forest.trees(), key, entity, PeriodicEntities()).name;
}

/// A claim for each entity on a face that only one of our cells has.
std::vector<Claim> outer_entities(const RootedForest& forest, const CellEntities& entities) {
  const ReferenceEntities reference{forest.cell()};
  const int n_faces = reference.cell.n_faces();
  std::vector<std::uint8_t> n_cells_at(entities.dimensions.size());
  std::array<int, 6> face_entities{};
  for (int face = 0; face < n_faces; ++face) face_entities[face] = reference.of_face(face);
  for (std::size_t cell = 0; cell < forest.keys.size(); ++cell)
    for (int face = 0; face < n_faces; ++face)
      ++n_cells_at[entities.numbers[entities.place(cell, face_entities[face])]];

  const int rank = mpi::rank(forest.comm);
  std::vector<bool> is_claimed(n_cells_at.size());
  std::vector<Claim> claims;
  for (LocalIndex cell = 0; cell < forest.keys.size(); ++cell) {
    const CellKey& key = forest.keys[cell];
    const LocalIndex* numbers = &entities.numbers[entities.place(cell, 0)];
    for (int face = 0; face < n_faces; ++face) {
      if (n_cells_at[numbers[face_entities[face]]] > 1) continue;
      for (int entity = 0; entity < entities.per_cell; ++entity) {
        if (!reference.is_on_face(entity, face) || is_claimed[numbers[entity]]) continue;
        is_claimed[numbers[entity]] = true;
        const auto [name, orientation] = name_entity(forest.cell(), forest.trees(), key, entity,
                                                     forest.roots->periodic_entities);
        claims.push_back({name,
                          own_name(forest, key, entity),
                          {key, rank, cell, std::uint8_t(entity), orientation},
                          numbers[entity]});
      }
    }
  }
  return claims;
}

/// The claims of all ranks, each stored on the keeper of its name.
class ClaimRegistry {
 public:
  /// Collective.
  ClaimRegistry(const Forest& forest, const std::vector<Claim>& own)
      : comm_(forest.comm), keepers_(forest, mpi::size(comm_)) {
    Mail<Claim> mail;
    for (const Claim& claim : own) mail[keepers_(claim.shared_name)].push_back(claim);
    for (const auto& [rank, its_claims] : deliver(comm_, std::move(mail)))
      claims_.insert(claims_.end(), its_claims.begin(), its_claims.end());
    std::sort(claims_.begin(), claims_.end());
  }

  /// Collective. For each shared name, all its claims in ascending order, if there are at least
  /// `least` of them.
  Answers<Claim> look_up(const std::vector<EntityName>& names, int least) const {
    return ask<Claim>(
        comm_, names, keepers_, [&](const EntityName& name, std::vector<Claim>& answer) {
          const auto first =
              std::partition_point(claims_.begin(), claims_.end(),
                                   [&](const Claim& claim) { return claim.shared_name < name; });
          const auto end = std::find_if(
              first, claims_.end(), [&](const Claim& claim) { return name < claim.shared_name; });
          if (end - first >= least) answer.insert(answer.end(), first, end);
        });
  }

 private:
  MPI_Comm comm_;
  Keepers keepers_;
  std::vector<Claim> claims_;
};

}  // namespace

Contacts::Contacts(const RootedForest& forest, const CellEntities& entities) {
  const int dim = forest.dimension;
  const bool may_hang = forest.min_level < forest.max_level;
  const bool is_periodic = !forest.roots->periodic_entities.entries.empty();
  if (!may_hang && !is_periodic && mpi::size(forest.comm) == 1) return;

  const std::vector<Claim> claims = outer_entities(forest, entities);
  const ClaimRegistry registry(forest, claims);

  // An entity hangs if the edge or face of the parent that it lies in belongs to a cell. Touching
  // cells differ by one level at most, so no older ancestor need be asked for.
  std::vector<EntityName> names;
  struct ParentQuery {
    std::size_t claim;
    int entity_of_parent;
    Orientation orientation;
  };
  std::vector<ParentQuery> parent_queries;
  for (std::size_t c = 0; c < claims.size(); ++c) {
    const EntityOfCell& own = claims[c].holder;
    if (own.key.level == forest.min_level) continue;
    const int child = own.key.child_number(dim, own.key.level);
    const int outer = entity_at(center_in_parent(child, own.entity), 4);
    if (entity_shapes[outer].dim == 0 || entity_shapes[outer].dim == dim) continue;
    const auto [name, orientation] = name_entity(forest.cell(), forest.trees(), own.key.parent(dim),
                                                 outer, forest.roots->periodic_entities);
    names.push_back(name);
    parent_queries.push_back({c, outer, orientation});
  }
  const Answers<Claim> coarser = registry.look_up(names, 1);
  std::vector<bool> hangs(claims.size());
  for (std::size_t k = 0; k < parent_queries.size(); ++k) {
    if (coarser.size(k) == 0) continue;
    const auto [c, outer, orientation] = parent_queries[k];
    const EntityOfCell& own = claims[c].holder;
    hangs[c] = true;
    const bool is_image =
        is_periodic && !(own_name(forest, own.key.parent(dim), outer) == coarser[k]->own_name);
    constraints.push_back(
        {own.cell, own.entity, /*hangs=*/true, is_image, orientation, coarser[k]->holder});
    if (entity_shapes[own.entity].dim == dim - 1) faces.push_back(constraints.back());
  }

  names.clear();
  for (const Claim& claim : claims) names.push_back(claim.shared_name);
  const Answers<Claim> equals = registry.look_up(names, 2);
  for (std::size_t c = 0; c < claims.size(); ++c) {
    if (equals.size(c) == 0) continue;
    const EntityOfCell& own = claims[c].holder;
    const auto contact_with = [&](const Claim& other) {
      const bool is_image = !(other.own_name == claims[c].own_name);
      return Contact{own.cell, own.entity,      /*hangs=*/false,
                     is_image, own.orientation, other.holder};
    };
    const Claim* first = equals[c];
    const Claim* owner = std::find_if(first, first + equals.size(c), [&](const Claim& claim) {
      return claim.own_name == claims[c].own_name;
    });
    if (owner->holder.rank != own.rank)
      ghosts.push_back({claims[c].number, owner->holder.rank, owner->number});
    if (owner != first && !hangs[c]) constraints.push_back(contact_with(*first));
    if (entities.dimensions[claims[c].number] == dim - 1) {
      const bool is_first = owner == first && owner->holder.rank == own.rank;
      faces.push_back(contact_with(first[is_first ? 1 : 0]));
    }
  }
}

}  // namespace sumac::detail
