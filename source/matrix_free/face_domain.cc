#include <deque>
#include <numeric>

#include "cold_lines.h"
#include "dof_map.h"
#include "face_domains.h"
#include "living_domains.h"
#include "simplex_table.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// Copies `values`, which are [face][point][entry], into an array of packs on the device.
template <class Number, class Packs>
void upload_face_packs(const std::vector<double>& values, int n_points, int n_entries,
                       const Packs& packs) {
  constexpr std::size_t width = Simd<Number>::width;
  const std::size_t n_faces = values.size() / n_points / n_entries;
  const auto host = Kokkos::create_mirror_view(packs);
  for (std::size_t i = 0; i < packs.size() / n_points / n_entries * width; ++i) {
    const double* value = &values[std::min(i, n_faces - 1) * n_points * n_entries];
    for (int q = 0; q < n_points; ++q)
      for (int entry = 0; entry < n_entries; ++entry)
        host(pack_offset(n_points, n_entries, i / width, q, entry)).set(i % width, *value++);
  }
  Kokkos::deep_copy(packs, host);
}

/// The color that comes next in `domain`, without its DoFs. The domain also gets the positions and
/// the points of its faces.
template <class Number>
Color<Number> next_faces(Domain<Number>& domain, const ColorMembers& members,
                         const std::vector<LocalIndex>& positions) {
  const MeshArrays& mesh = *domain.space->mesh;
  std::vector<BoundaryFace> faces;
  std::vector<LocalIndex> cells;
  for (const LocalIndex member : members.entities) {
    domain.face_positions.push_back(positions[member]);
    cells.push_back(faces.emplace_back(mesh.boundary_faces[positions[member]]).cell);
  }
  const FaceGeometry geometry =
      face_geometry(mesh, faces, domain.rule,
                    domain.reaches_into_cells ? FaceDetail::gradients : FaceDetail::values);
  domain.face_points.insert(domain.face_points.end(), geometry.points.begin(),
                            geometry.points.end());

  Color<Number> color = make_color(domain, next_batches(domain, members, cells), {});
  const int n_points = domain.n_points();
  const auto as_view = [&](const char* label, const std::vector<double>& values, int n_entries) {
    auto view = allocate_packs<Number>(label, color.n_batches, n_points, n_entries);
    upload_face_packs<Number>(values, n_points, n_entries, flatten(view));
    return view;
  };
  color.q_points = as_view("face_points", geometry.points, mesh.dim);
  color.normals = as_view("face_normals", geometry.normals, mesh.dim);
  color.JxW = as_view("face_JxW", geometry.JxW, 1);
  if (!domain.reaches_into_cells) return color;

  const auto as_array = [&](const char* label, const std::vector<double>& values, int n_entries) {
    auto array = allocate<Simd<Number>>(label, color.JxW.size() * n_entries);
    upload_face_packs<Number>(values, n_points, n_entries, array);
    return array;
  };
  color.normal_slopes = as_array("normal_slopes", geometry.normal_slopes, mesh.dim);
  color.dual_tangents =
      as_array("dual_tangents", geometry.dual_tangents, (mesh.dim - 1) * mesh.dim);
  return color;
}

/// Gives the domains of some fields of `cells` the same colors, with one geometry.
template <class Number>
void add_face_colors(const Domain<Number>& cells,
                     const std::vector<MutableDomainPointer<Number>>& fields,
                     const std::vector<LocalIndex>& positions) {
  if (positions.empty()) return;
  std::vector<BoundaryFace> faces;
  faces.reserve(positions.size());
  for (const LocalIndex position : positions)
    faces.push_back(cells.space->mesh->boundary_faces[position]);

  std::deque<CellNodes> nodes;
  std::deque<DofMapBuilder<Number>> dof_maps;
  std::vector<NodesInSpace> spaces;
  for (const auto& field : fields) {
    field->simplex_table = make_simplex_table(*field);
    dof_maps.emplace_back(*field);
    spaces.push_back({field->space.get(), &nodes.emplace_back(nodes_of_faces(*field, faces))});
  }

  ColorMembers all{Phase::with_ghosts, CellClass::curved, std::vector<LocalIndex>(faces.size()), 0};
  std::iota(all.entities.begin(), all.entities.end(), 0);
  for (const ColorMembers& members : order_faces({all}, spaces, face_concurrency(cells))) {
    const Color<Number> shared = next_faces(*fields[0], members, positions);
    for (std::size_t i = 0; i < fields.size(); ++i)
      fields[i]->colors.push_back(
          make_face_color(*fields[i], shared, dof_maps[i].of_faces(nodes[i], members.entities)));
  }
  for (const auto& field : fields) {
    field->face_positions = fields[0]->face_positions;
    field->face_points = fields[0]->face_points;
    add_cold_lines(*field);
  }
}

template <class Number>
DomainPointer<Number> make_mixed_faces(const Domain<Number>& cells,
                                       const std::vector<LocalIndex>& faces,
                                       bool reaches_into_cells) {
  std::vector<MutableDomainPointer<Number>> fields;
  for (const auto& field : cells.fields) {
    fields.push_back(as_faces_of(*field, EntityKind::boundary_face, reaches_into_cells));
    fields.back()->point_set = fields[0]->point_set;
  }
  add_face_colors(cells, fields, faces);
  return join_fields<Number>(cells.space, {fields.begin(), fields.end()});
}

template <class Number>
using LivingFaces = LivingDomains<Number, EntityKind::boundary_face>;

/// An existing domain that has all the arrays that these faces need, or null.
template <class Number>
DomainPointer<Number> find_same_faces(const Domain<Number>& cells,
                                      const std::vector<LocalIndex>& faces,
                                      bool reaches_into_cells) {
  for (const auto& other : LivingFaces<Number>::on(*cells.space->mesh))
    if (other->space == cells.space && other->rule == cells.rule &&
        other->reaches_into_cells == reaches_into_cells &&
        other->options.use_coloring == cells.options.use_coloring &&
        other->face_positions.size() == faces.size() &&
        std::all_of(
            other->face_positions.begin(), other->face_positions.end(),
            [&](LocalIndex face) { return std::binary_search(faces.begin(), faces.end(), face); }))
      return other;
  return nullptr;
}

}  // namespace

template <class Number>
DomainPointer<Number> make_boundary_domain(const Domain<Number>& cells,
                                           const BoundaryGroups& groups, bool reaches_into_cells) {
  return make_face_domain(cells, cells.space->mesh->faces_in(groups.names(), groups.excluded()),
                          reaches_into_cells);
}

template <class Number>
DomainPointer<Number> make_face_domain(const Domain<Number>& cells,
                                       const std::vector<LocalIndex>& faces,
                                       bool reaches_into_cells) {
  const LogEvent event("Boundary set-up");
  if (cells.n_fields() > 1) return make_mixed_faces(cells, faces, reaches_into_cells);
  const auto same = find_same_faces(cells, faces, reaches_into_cells);
  const auto domain = as_faces_of(cells, EntityKind::boundary_face, reaches_into_cells,
                                  same ? *same : Domain<Number>());
  if (!same) add_face_colors<Number>(cells, {domain}, faces);
  LivingFaces<Number>::add(domain);
  return domain;
}

template DomainPointer<double> make_face_domain(const Domain<double>&,
                                                const std::vector<LocalIndex>&, bool);
template DomainPointer<float> make_face_domain(const Domain<float>&, const std::vector<LocalIndex>&,
                                               bool);
template DomainPointer<double> make_boundary_domain(const Domain<double>&, const BoundaryGroups&,
                                                    bool);
template DomainPointer<float> make_boundary_domain(const Domain<float>&, const BoundaryGroups&,
                                                   bool);

}  // namespace sumac::detail
