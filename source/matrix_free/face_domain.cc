#include <deque>

#include "cell_batches.h"
#include "cold_lines.h"
#include "dof_map.h"
#include "face_geometry.h"
#include "face_nodes.h"
#include "living_domains.h"
#include "simplex_table.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// Uploads `values`, which are [face][point][entry].
template <class Number>
PackView<Number> upload_face_packs(const char* label, const std::vector<double>& values,
                                   int n_points, int n_entries) {
  constexpr std::size_t width = Simd<Number>::width;
  const std::size_t n_faces = values.size() / n_points / n_entries;
  const std::size_t n_batches = (n_faces + width - 1) / width;
  auto view = allocate_packs<Number>(label, n_batches, n_points, n_entries);
  const auto host = Kokkos::create_mirror_view(flatten(view));
  for (std::size_t i = 0; i < n_batches * width; ++i) {
    const double* value = &values[std::min(i, n_faces - 1) * n_points * n_entries];
    for (int q = 0; q < n_points; ++q)
      for (int entry = 0; entry < n_entries; ++entry)
        host(pack_offset(n_points, n_entries, i / width, q, entry)).set(i % width, *value++);
  }
  Kokkos::deep_copy(flatten(view), host);
  return view;
}

template <class Number>
using DomainInMaking = std::shared_ptr<Domain<Number>>;

/// Makes `domain` one of faces of `cells`, and leaves its arrays as they are.
template <class Number>
DomainInMaking<Number> as_faces_of(const Domain<Number>& cells, Domain<Number> domain = {}) {
  domain.space = cells.space;
  domain.constraints = cells.constraints;
  domain.rule = cells.rule;
  domain.options = cells.options;
  domain.options.update_flags = update_everything;
  domain.kind = EntityKind::boundary_face;
  domain.point_set = std::make_shared<char>();
  return std::make_shared<Domain<Number>>(std::move(domain));
}

template <class Number>
CellNodes nodes_of_faces(const Domain<Number>& domain, const std::vector<LocalIndex>& positions) {
  CellNodes nodes;
  nodes.nodes_per_cell = nodes.entries_per_cell = domain.n_nodes();
  for (const LocalIndex position : positions)
    for_each_node(*domain.space, domain.space->mesh->boundary_faces[position],
                  [&](LocalIndex node) { nodes.entries.push_back(node); });
  return nodes;
}

/// The batches of the color that comes next in `domain`, which also gets their positions and
/// points.
template <class Number>
CellBatches<Number> next_faces(Domain<Number>& domain, const ColorMembers& members,
                               const std::vector<LocalIndex>& positions) {
  const MeshArrays& mesh = *domain.space->mesh;
  std::vector<BoundaryFace> faces;
  std::vector<LocalIndex> cells;
  for (const LocalIndex member : members.entities) {
    domain.face_positions.push_back(positions[member]);
    cells.push_back(faces.emplace_back(mesh.boundary_faces[positions[member]]).cell);
  }
  const FaceGeometry geometry = face_geometry(mesh, faces, domain.rule);
  domain.face_points.insert(domain.face_points.end(), geometry.points.begin(),
                            geometry.points.end());

  CellBatches<Number> batches = next_batches(domain, members, cells);
  const int n_points = domain.n_points();
  batches.q_points = upload_face_packs<Number>("face_points", geometry.points, n_points, mesh.dim);
  batches.normals = upload_face_packs<Number>("face_normals", geometry.normals, n_points, mesh.dim);
  batches.JxW = upload_face_packs<Number>("face_JxW", geometry.JxW, n_points, 1);
  return batches;
}

/// Gives the domains of some fields the same colors, with one geometry.
template <class Number>
void add_face_colors(const std::vector<DomainInMaking<Number>>& fields,
                     const std::vector<LocalIndex>& positions) {
  if (positions.empty()) return;
  std::deque<CellNodes> nodes;
  std::deque<DofMapBuilder<Number>> dof_maps;
  std::vector<NodesInSpace> spaces;
  for (const auto& field : fields) {
    field->simplex_table = make_simplex_table(*field);
    dof_maps.emplace_back(*field);
    spaces.push_back({field->space.get(), &nodes.emplace_back(nodes_of_faces(*field, positions))});
  }
  for (const ColorMembers& members :
       order_faces(spaces, concurrency_for<Number>(fields[0]->options))) {
    const CellBatches<Number> batches = next_faces(*fields[0], members, positions);
    for (std::size_t i = 0; i < fields.size(); ++i)
      fields[i]->colors.push_back(
          make_color(*fields[i], batches, dof_maps[i].of_faces(nodes[i], members.entities)));
  }
  for (const auto& field : fields) {
    field->face_positions = fields[0]->face_positions;
    field->face_points = fields[0]->face_points;
    add_cold_lines(*field);
  }
}

template <class Number>
DomainPointer<Number> make_mixed_faces(const Domain<Number>& cells,
                                       const std::vector<LocalIndex>& faces) {
  std::vector<DomainInMaking<Number>> fields;
  for (const auto& field : cells.fields) {
    fields.push_back(as_faces_of(*field));
    fields.back()->point_set = fields[0]->point_set;
  }
  add_face_colors(fields, faces);
  return join_fields<Number>(cells.space, {fields.begin(), fields.end()});
}

template <class Number>
using LivingFaces = LivingDomains<Number, EntityKind::boundary_face>;

/// A domain that has all the arrays that these faces need, if one lives.
template <class Number>
DomainPointer<Number> find_twin(const Domain<Number>& cells, const std::vector<LocalIndex>& faces) {
  for (const auto& other : LivingFaces<Number>::on(*cells.space->mesh))
    if (other->space == cells.space && other->rule == cells.rule &&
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
                                           const BoundaryGroups& groups) {
  return make_face_domain(cells, cells.space->mesh->faces_in(groups.names(), groups.excluded()));
}

template <class Number>
DomainPointer<Number> make_face_domain(const Domain<Number>& cells,
                                       const std::vector<LocalIndex>& faces) {
  const LogEvent event("Boundary set-up");
  if (cells.n_fields() > 1) return make_mixed_faces(cells, faces);
  const auto twin = find_twin(cells, faces);
  const auto domain = as_faces_of(cells, twin ? *twin : Domain<Number>());
  if (!twin) add_face_colors<Number>({domain}, faces);
  LivingFaces<Number>::add(domain);
  return domain;
}

template DomainPointer<double> make_face_domain(const Domain<double>&,
                                                const std::vector<LocalIndex>&);
template DomainPointer<float> make_face_domain(const Domain<float>&,
                                               const std::vector<LocalIndex>&);
template DomainPointer<double> make_boundary_domain(const Domain<double>&, const BoundaryGroups&);
template DomainPointer<float> make_boundary_domain(const Domain<float>&, const BoundaryGroups&);

}  // namespace sumac::detail
