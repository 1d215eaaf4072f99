#include <deque>
#include <map>
#include <numeric>

#include "cell_batches.h"
#include "dof_map.h"
#include "face_domains.h"
#include "face_halo.h"
#include "interior_geometry.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Gives the domains of some fields the same colors of interior faces, with one geometry.
template <class Number>
class InteriorDomainBuilder {
  static constexpr std::size_t width = Simd<Number>::width;

 public:
  InteriorDomainBuilder(const Domain<Number>& cells,
                        const std::vector<MutableDomainPointer<Number>>& fields,
                        const std::vector<LocalIndex>& positions)
      : cells_(cells),
        mesh_(*cells.space->mesh),
        faces_(*cells.space->faces),
        fields_(fields),
        positions_(positions) {}

  void build() {
    const CellNodes pairs = cells_of_faces();
    std::vector<NodesInSpace> written{{nullptr, &pairs}};
    std::vector<BoundaryFace> inner_sides;
    for (const auto& field : fields_) {
      if (field->space->is_discontinuous()) {
        nodes_.emplace_back();
        continue;
      }
      for (std::size_t face = inner_sides.size(); face < positions_.size(); ++face)
        inner_sides.push_back({pair(face).inner, pair(face).inner_frame.face()});
      written.push_back(
          {field->space.get(), &nodes_.emplace_back(nodes_of_faces(*field, inner_sides))});
    }

    const InteriorGeometry geometry(mesh_, faces_);
    for (const ColorMembers& members :
         order_faces(groups(written.size() > 1), written, face_concurrency(cells_)))
      add_color(members, geometry);
    for (const auto& field : fields_) field->face_positions = fields_[0]->face_positions;
  }

 private:
  const FacePair& pair(std::size_t face) const { return faces_.pairs[positions_[face]]; }

  CellNodes cells_of_faces() const {
    CellNodes cells;
    cells.nodes_per_cell = cells.entries_per_cell = 2;
    cells.entries.reserve(2 * positions_.size());
    for (std::size_t face = 0; face < positions_.size(); ++face)
      cells.entries.insert(cells.entries.end(), {pair(face).inner, pair(face).outer});
    return cells;
  }

  /// Sorts the faces by phase, by class and by whether they hang. The cells run while the stand-ins
  /// are imported, and the faces between this rank's cells while they are sent back. A continuous
  /// field may need its ghosts at any face.
  std::vector<ColorMembers> groups(bool has_continuous_field) const {
    const std::vector<CellClass>& classes = *cells_.order->classes;
    const bool overlaps = cells_.options.overlap_communication && !has_continuous_field;
    std::map<std::tuple<Phase, CellClass, bool>, std::vector<LocalIndex>> sorted;
    for (std::size_t face = 0; face < positions_.size(); ++face) {
      const FacePair& both = pair(face);
      const bool is_ours = both.outer < mesh_.n_cells;
      const CellClass wider =
          is_ours ? std::max(classes[both.inner], classes[both.outer]) : CellClass::curved;
      sorted[{is_ours && overlaps ? Phase::during_compress : Phase::with_ghosts,
              wider == CellClass::multilinear ? CellClass::curved : wider, both.hangs}]
          .push_back(face);
    }
    std::vector<ColorMembers> result;
    result.reserve(sorted.size());
    for (auto& [key, members] : sorted)
      result.push_back({std::get<Phase>(key), std::get<CellClass>(key), std::move(members), 0});
    return result;
  }

  void add_color(const ColorMembers& members, const InteriorGeometry& geometry) {
    Domain<Number>& first = *fields_[0];
    std::vector<FacePair> pairs;
    std::vector<LocalIndex> inner_cells;
    for (const LocalIndex face : members.entities) {
      first.face_positions.push_back(positions_[face]);
      inner_cells.push_back(pairs.emplace_back(pair(face)).inner);
    }
    Color<Number> shared = make_color(first, next_batches(first, members, inner_cells), {});
    pairs.resize(shared.n_batches * width, pair(members.entities.back()));
    geometry.add(pairs, first.rule.line, shared);
    shared.frames = upload("face_frames", by_sides<std::uint8_t>(pairs, [](auto& both, int side) {
                             return (side == 0 ? both.inner_frame : both.outer_frame).bits;
                           }));

    std::vector<int> tags;
    tags.reserve(pairs.size());
    for (const FacePair& both : pairs) tags.push_back(faces_.material(mesh_, both.outer));
    shared.outer_material = upload_materials<Number>(tags);

    for (std::size_t i = 0; i < fields_.size(); ++i) {
      Domain<Number>& field = *fields_[i];
      const DofMapBuilder<Number> dof_maps(field);
      const LocalIndex n_nodes = field.space->element().nodes_per_cell();
      const auto first_node = [&](const FacePair& both, int side) {
        return (side == 0 ? both.inner : both.outer) * n_nodes;
      };
      const DofMap dofs = field.space->is_discontinuous()
                              ? dof_maps.of_first_nodes(by_sides<LocalIndex>(pairs, first_node))
                              : dof_maps.of_faces(nodes_[i], members.entities);
      field.colors.push_back(make_face_color(field, shared, dofs, pairs[0].hangs));
    }
  }

  /// The values of `of_side(pair, side)` as [batch][side][lane].
  template <class T, class Function>
  static std::vector<T> by_sides(const std::vector<FacePair>& pairs, const Function& of_side) {
    std::vector<T> result(2 * pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i)
      for (int side = 0; side < 2; ++side)
        result[(i / width * 2 + side) * width + i % width] = of_side(pairs[i], side);
    return result;
  }

  const Domain<Number>& cells_;
  const MeshArrays& mesh_;
  const FacePairs& faces_;
  const std::vector<MutableDomainPointer<Number>>& fields_;
  const std::vector<LocalIndex>& positions_;
  /// For each continuous field, the nodes of the inner cells.
  std::deque<CellNodes> nodes_;
};

template <class Number>
const FacePairs& faces_of(const Domain<Number>& cells) {
  if (!cells.space->faces)
    throw UsageError("Interior faces need a discontinuous field. Make a discontinuous_space.");
  return *cells.space->faces;
}

}  // namespace

template <class Number>
DomainPointer<Number> make_interior_domain(const Domain<Number>& cells,
                                           const std::vector<LocalIndex>& positions) {
  const LogEvent event("InteriorFaces set-up");
  faces_of(cells);
  std::vector<MutableDomainPointer<Number>> fields;
  for (int i = 0; i < cells.n_fields(); ++i) {
    const Domain<Number>& field = cells.field(i);
    if (!field.halo && field.space->is_discontinuous() && mpi::size(cells.communicator()) > 1)
      field.halo = std::make_shared<FaceHalo<Number>>(*field.space);

    Domain<Number>& faces = *fields.emplace_back(
        as_faces_of(field, EntityKind::interior_face, /*reaches_into_cells=*/true));
    faces.point_set = fields[0]->point_set;
    faces.halo = field.halo;
    faces.pairs = cells.space->faces;
  }
  mpi::fail_together(cells.communicator(), [&] {
    if (!positions.empty()) InteriorDomainBuilder<Number>(cells, fields, positions).build();
  });
  if (fields.size() == 1) return fields[0];
  return join_fields<Number>(cells.space, {fields.begin(), fields.end()});
}

template <class Number>
DomainPointer<Number> make_interior_domain(const Domain<Number>& cells) {
  // Some ranks may have let go of the faces already, and the set-up is collective.
  auto living = cells.interior_faces.lock();
  if (mpi::min(cells.communicator(), living != nullptr) > 0) return living;
  std::vector<LocalIndex> all(faces_of(cells).pairs.size());
  std::iota(all.begin(), all.end(), 0);
  auto domain = make_interior_domain(cells, all);
  cells.interior_faces = domain;
  return domain;
}

template DomainPointer<double> make_interior_domain(const Domain<double>&);
template DomainPointer<float> make_interior_domain(const Domain<float>&);
template DomainPointer<double> make_interior_domain(const Domain<double>&,
                                                    const std::vector<LocalIndex>&);
template DomainPointer<float> make_interior_domain(const Domain<float>&,
                                                   const std::vector<LocalIndex>&);

}  // namespace sumac::detail
