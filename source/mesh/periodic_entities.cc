#include "periodic_entities.h"

#include "../base/exchange.h"
#include "reference_entities.h"
#include "root_mesh.h"

namespace sumac::detail {
namespace {

std::size_t place_of(const std::vector<PeriodicEntities::Entry>& entries, const Corners& name) {
  const auto is_before = [&](const auto& entry) { return entry.sorted_corners < name; };
  return std::partition_point(entries.begin(), entries.end(), is_before) - entries.begin();
}

/// Replaces each of `corners` by what `to` has in the place where `from` has that corner.
Corners translated(Corners corners, const Corners& from, const Corners& to) {
  for (std::uint32_t& corner : corners)
    corner = to[std::find(from.begin(), from.end(), corner) - from.begin()];
  return corners;
}

/// For each vertex of a root that lies on its periodic `face`, the number of that vertex's image.
std::array<std::uint32_t, 8> image_vertices(const RootMesh& mesh, int face, const Link& link) {
  const ReferenceCell cell = mesh.cell();
  std::array<std::uint32_t, 8> images{};
  for (int i = 0, n = cell.face().n_vertices(); i < n; ++i)
    images[cell.face_node(1, face, i)] = mesh.roots[link.root].vertices[link.vertices[i]];
  return images;
}

/// The corners of each entity on a periodic face, with their images on the partner face.
std::vector<std::pair<Corners, Corners>> image_pairs(const RootMesh& mesh) {
  const ReferenceEntities entities{mesh.cell()};
  const int n_entities = entities.size();
  std::vector<std::pair<Corners, Corners>> pairs;
  for (const auto& [from, link] : mesh.links) {
    const auto images = image_vertices(mesh, from.second, link);
    for (int entity = 0; entity < n_entities; ++entity)
      if (entities.is_on_face(entity, from.second))
        pairs.emplace_back(entities.corners(mesh.roots[from.first].vertices.data(), entity),
                           entities.corners(images.data(), entity));
  }
  return pairs;
}

}  // namespace

Corners PeriodicEntities::representative(const Corners& corners) const {
  if (entries.empty()) return corners;
  const Corners name = sorted(corners);
  const std::size_t place = place_of(entries, name);
  if (place == entries.size() || entries[place].sorted_corners != name) return corners;
  return translated(corners, name, entries[place].images);
}

// Each entity adopts the representative of an image if that is lower, until none can.
PeriodicEntities find_periodic_entities(const RootMesh& mesh) {
  const auto pairs = image_pairs(mesh);
  std::vector<Corners> names;
  names.reserve(pairs.size());
  for (const auto& pair : pairs) names.push_back(sorted(pair.first));
  sort_unique(names);

  PeriodicEntities result;
  for (const Corners& name : names) result.entries.push_back({name, name});
  for (bool has_changed = true; std::exchange(has_changed, false);)
    for (const auto& [corners, images] : pairs) {
      auto& entry = result.entries[place_of(result.entries, sorted(corners))];
      const Corners offered = result.representative(images);
      if (sorted(offered) >= sorted(entry.images)) continue;
      entry.images = translated(entry.sorted_corners, corners, offered);
      has_changed = true;
    }
  return result;
}

}  // namespace sumac::detail
