#pragma once

// What the set-up of boundary faces and that of interior faces share.

#include "cell_batches.h"
#include "face_geometry.h"
#include "face_nodes.h"

namespace sumac::detail {

template <class Number>
using MutableDomainPointer = std::shared_ptr<Domain<Number>>;

/// Turns `domain` into a domain of faces of `cells`, and leaves its arrays as they are.
template <class Number>
MutableDomainPointer<Number> as_faces_of(const Domain<Number>& cells, EntityKind kind,
                                         bool reaches_into_cells, Domain<Number> domain = {}) {
  domain.space = cells.space;
  domain.constraints = cells.constraints;
  domain.rule = cells.rule;
  domain.options = cells.options;
  domain.options.update_flags = kind == EntityKind::boundary_face
                                    ? update_everything
                                    : cells.options.update_flags | update_JxW_values;
  domain.kind = kind;
  domain.reaches_into_cells = reaches_into_cells;
  domain.point_set = std::make_shared<char>();
  return std::make_shared<Domain<Number>>(std::move(domain));
}

/// A GPU adds to a discontinuous field without atomics, so it always colors the faces of one.
template <class Number>
Concurrency face_concurrency(const Domain<Number>& cells) {
  Concurrency concurrency = concurrency_for<Number>(cells.options);
  concurrency.use_coloring = concurrency.use_coloring || (on_gpu && cells.space->faces);
  return concurrency;
}

/// The nodes that a domain lists for some faces.
template <class Number>
CellNodes nodes_of_faces(const Domain<Number>& domain, const std::vector<BoundaryFace>& faces) {
  const SpaceArrays& space = *domain.space;
  const int n_nodes = domain.n_nodes();
  const auto behind = nodes_behind_faces(space.mesh->cell(), space.degree);
  CellNodes nodes;
  nodes.nodes_per_cell = nodes.entries_per_cell = n_nodes;
  nodes.entries.reserve(faces.size() * n_nodes);
  for (const auto& [cell, face] : faces)
    for (int i = 0; i < n_nodes; ++i)
      nodes.entries.push_back(space.cell_nodes(cell, behind[face][i]));
  return nodes;
}

/// A color of one field, with the faces and the geometry of `shared`.
template <class Number>
Color<Number> make_face_color(const Domain<Number>& field, const Color<Number>& shared,
                              const DofMap& dofs, bool hangs = false) {
  const auto table = [](const std::vector<double>& entries) {
    return upload("face_table", std::vector<Number>(entries.begin(), entries.end()));
  };
  const int degree = field.space->degree;
  Color<Number> color = make_color<Number>(field, shared, dofs);
  static_cast<FaceBatches<Number>&>(color) = shared;
  if (field.reaches_into_cells)
    color.inward_slopes = table(inward_slopes(field.space->mesh->cell(), degree));
  if (hangs) {
    const auto nodes = gauss_lobatto_rule(degree + 1).points;
    color.to_lower_half = table(lagrange_values(nodes, in_half(nodes, 0)));
  }
  return color;
}

}  // namespace sumac::detail
