#include "rooted_forest.h"

#include "split_hint.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Describes a contact of faces, with our face's corners in the neighbor's reference coordinates.
InnerFace describe_face(int dim, const CellKey& key, const Contacts::Contact& contact) {
  const auto face_of = [&](int entity) {
    const auto& digits = entity_shapes[entity].digits;
    const int d =
        std::find_if(digits.begin(), digits.end(), [](int t) { return t != 1; }) - digits.begin();
    return 2 * d + digits[d] / 2;
  };
  const EntityOfCell& other = contact.other;
  InnerFace face{contact.cell,          face_of(contact.entity), other.key,
                 face_of(other.entity), contact.is_periodic,     {}};
  const int child = contact.hangs ? key.child_number(dim, key.level) : 0;
  for (int corner = 0; corner < 1 << (dim - 1); ++corner) {
    std::array<double, 2> along{};
    for (int k = 0; k < dim - 1; ++k) {
      along[k] = corner >> k & 1;
      const int axis = entity_shapes[contact.entity].axes[k];
      if (contact.hangs) along[k] = (along[k] + (child >> axis & 1)) / 2;
    }
    along =
        other.orientation.from_shared(contact.orientation.to_shared(along[0], along[1], 1.0), 1.0);
    face.corners[corner][face.neighbor_face / 2] = face.neighbor_face % 2;
    for (int k = 0; k < dim - 1; ++k)
      face.corners[corner][entity_shapes[other.entity].axes[k]] = along[k];
  }
  return face;
}

/// The face of its root that a face of a cell lies on, if any.
std::optional<int> face_of_root(const ReferenceCell& cell, const CellKey& key, int face) {
  if (key.level == 0) return face;
  if (!cell.is_simplex()) {
    for (int level = 1; level <= key.level; ++level)
      if ((key.child_number(cell.dim, level) >> face / 2 & 1) != face % 2) return {};
    return face;
  }
  const ReferenceEntities reference{cell};
  const int outer = enclosing_root_entity(cell.dim, key, reference.of_face(face));
  for (int root_face = 0; root_face < cell.n_faces(); ++root_face)
    if (outer == reference.of_face(root_face)) return root_face;
  return {};
}

}  // namespace

RootedForest::RootedForest(std::shared_ptr<const RootSummary> summary, MPI_Comm communicator,
                           std::vector<CellKey> cells, const RootedForest* related) {
  const LogEvent event("distribute cells");
  roots = std::move(summary);
  dimension = roots->dim;
  family = roots->family;
  comm = communicator;
  keys = std::move(cells);
  count_cells();
  trees_ =
      Trees::fetch(*roots, comm, keys.empty() ? 0 : keys.front().tree,
                   keys.empty() ? 0 : keys.back().tree + 1, related ? related->trees_ : nullptr);

  const ReferenceCell reference = cell();
  materials.reserve(keys.size());
  for (LocalIndex cell = 0; cell < keys.size(); ++cell) {
    const Tree& tree = trees()[keys[cell].tree];
    materials.push_back(tree.material);
    for (int face = 0; face < reference.n_faces(); ++face) {
      const auto outer = face_of_root(reference, keys[cell], face);
      if (!outer || tree.face_labels[*outer] == inner_label) continue;
      boundary_faces.push_back({cell, face});
      boundary_labels.push_back(tree.face_labels[*outer]);
    }
  }
}

void RootedForest::require_local_refinement() const {
  if (cell().is_simplex())
    throw InputError(
        "Triangles and tetrahedra cannot be refined locally, since hanging nodes need "
        "quadrilaterals or hexahedra. Refine all cells, grade the mesh in its generator, or split "
        "the simplices: " +
        std::string(split_hint) + ".");
}

const RootedForest::Connections& RootedForest::connections() const {
  if (connections_) return *connections_;
  const LogEvent event("connect cells");
  return connections_.emplace(*this);
}

std::vector<std::uint8_t> RootedForest::hanging_parts() const {
  std::vector<std::uint8_t> parts(keys.size());
  if (min_level == max_level) return parts;
  const auto& [entities, contacts] = connections();
  std::vector<bool> hangs(entities.dimensions.size());
  for (const auto& contact : contacts.constraints)
    hangs[entities.numbers[entities.place(contact.cell, contact.entity)]] = contact.hangs;

  for (std::size_t cell = 0; cell < keys.size(); ++cell) {
    if (keys[cell].level == 0) continue;
    const int child = keys[cell].child_number(dimension, keys[cell].level);
    for (int normals = 1; normals + 1 < 1 << dimension; ++normals) {
      std::array<int, 3> center{};
      for (int d = 0; d < dimension; ++d) center[d] = normals >> d & 1 ? 2 * (child >> d & 1) : 1;
      if (hangs[entities.numbers[entities.place(cell, entity_at(center, 2))]])
        parts[cell] |= 1 << normals;
    }
  }
  return parts;
}

void RootedForest::for_each_inner_face(const std::function<void(const InnerFace&)>& visit) const {
  if (cell().is_simplex())
    throw UsageError(
        "The faces between triangles or tetrahedra are not listed. Read the mesh with its "
        "simplices split.");
  const CellEntities& entities = connections().entities;
  const auto add = [&](const Contacts::Contact& contact) {
    visit(describe_face(dimension, keys[contact.cell], contact));
  };
  for (const auto& contact : connections().contacts.faces) add(contact);

  // The second of our cells to come to a face meets the first.
  const auto holder_at = [&](std::size_t place) {
    const LocalIndex cell = place / entities.per_cell;
    return EntityOfCell{keys[cell], 0, cell, std::uint8_t(place % entities.per_cell),
                        entities.orientations[place]};
  };
  constexpr std::size_t unvisited = SIZE_MAX;
  std::vector<std::size_t> first_place(entities.dimensions.size(), unvisited);
  for (std::size_t cell = 0; cell < keys.size(); ++cell)
    for (int face = 0; face < 2 * dimension; ++face) {
      const std::size_t place = entities.place(cell, face_entity(dimension, face));
      const std::size_t first = std::exchange(first_place[entities.numbers[place]], place);
      if (first == unvisited) continue;
      const EntityOfCell a = holder_at(first);
      const EntityOfCell b = holder_at(place);
      add({a.cell, a.entity, /*hangs=*/false, /*is_periodic=*/false, a.orientation, b});
      add({b.cell, b.entity, /*hangs=*/false, /*is_periodic=*/false, b.orientation, a});
    }
}

}  // namespace sumac::detail
