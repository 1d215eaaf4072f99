#pragma once

// Copies deal.II's shape functions on the cells and faces of a triangulation into `Region`s.

#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>

#include <memory>

#include "support/copy_shapes.h"
#include "support/face_neighbors.h"
#include "support/face_reference.h"

namespace sumac::testing {

template <int dim>
struct RegionField {
  using Masters = decltype(ShapeTable<dim>::masters);

  /// FE_Q or FE_DGQ.
  std::shared_ptr<const dealii::FiniteElement<dim>> scalar_element;
  /// A discontinuous field is also asked about the neighbors of our cells.
  std::function<Masters(const typename FaceNeighbors<dim>::Cell&)> masters_of;
};

template <int dim>
class RegionCopier {
 public:
  using Cell = typename FaceNeighbors<dim>::Cell;

  RegionCopier(const dealii::Mapping<dim>& mapping, std::vector<RegionField<dim>> fields,
               const dealii::Quadrature<1>& rule)
      : mapping_(&mapping),
        fields_(std::move(fields)),
        vertex_weights_(mapping, linear_, dealii::Quadrature<dim - 1>(rule),
                        dealii::update_values) {
    for (const auto& field : fields_) {
      on_cell_.push_back(std::make_unique<dealii::FEValues<dim>>(
          mapping, *field.scalar_element, dealii::Quadrature<dim>(rule), flags()));
      on_face_.push_back(std::make_unique<dealii::FEFaceValues<dim>>(
          mapping, *field.scalar_element, dealii::Quadrature<dim - 1>(rule),
          flags() | dealii::update_normal_vectors));
    }
  }

  /// Appends the cell, its boundary faces, and those interior faces that no other cell appends.
  void append(const Cell& cell, const FaceNeighbors<dim>& neighbors,
              std::vector<Region<dim>>& regions) {
    for (const auto& values : on_cell_) values->reinit(cell);
    regions.push_back({true, {side_of(on_cell_, cell, 0)}});

    for (const auto face : cell->face_indices()) {
      const auto behind = neighbors.behind(cell, face);
      if (!behind && !neighbors.is_boundary(cell, face)) continue;
      if (behind && behind->is_whole &&
          std::pair(behind->cell->id(), behind->face) < std::pair(cell->id(), face))
        continue;
      for (const auto& values : on_face_) values->reinit(cell, face);
      regions.push_back({false, {side_of(on_face_, cell, face)}});
      if (!behind) continue;

      auto& sides = regions.back().sides;
      const auto& on_patch = values_at(points_in(*behind, cell, face));
      for (const auto& values : on_patch) values->reinit(behind->cell);
      sides.push_back(side_of(on_patch, behind->cell, behind->face, &sides.front()));
    }
  }

 private:
  using Side = typename Region<dim>::Side;
  using CellValuesList = std::vector<std::unique_ptr<dealii::FEValues<dim>>>;

  static dealii::UpdateFlags flags() {
    return flags_of_shape_tables | dealii::update_inverse_jacobians;
  }

  /// A continuous field takes its table from the `first` side, if there is one.
  template <class ValuesList>
  Side side_of(const ValuesList& values, const Cell& cell, unsigned int face,
               const Side* first = nullptr) const {
    Side side;
    side.material = static_cast<int>(cell->material_id());
    for (std::size_t i = 0; i < fields_.size(); ++i)
      if (first && fields_[i].scalar_element->n_dofs_per_face() > 0)
        side.fields.push_back(first->fields[i]);
      else
        side.fields.emplace_back(copy_shapes(*values[i])).masters = fields_[i].masters_of(cell);
    for (const auto q : values[0]->quadrature_point_indices())
      side.cell_sizes.push_back(1 / values[0]->inverse_jacobian(q)[face / 2].norm());
    return side;
  }

  /// The quadrature points of a face, in the reference coordinates of the cell behind it.
  std::vector<dealii::Point<dim>> points_in(const typename FaceNeighbors<dim>::Patch& behind,
                                            const Cell& cell, unsigned int face) {
    vertex_weights_.reinit(cell, face);
    std::vector<dealii::Point<dim>> points(vertex_weights_.n_quadrature_points);
    for (unsigned int corner = 0; corner < behind.corners.size(); ++corner) {
      const auto vertex = dealii::GeometryInfo<dim>::face_to_cell_vertices(face, corner);
      for (unsigned int q = 0; q < points.size(); ++q)
        points[q] += vertex_weights_.shape_value(vertex, q) * behind.corners[corner];
    }
    return points;
  }

  /// Cells meet in few ways, so the FEValues for each are kept.
  const CellValuesList& values_at(const std::vector<dealii::Point<dim>>& points) {
    std::vector<std::int64_t> key;
    for (const auto& xi : points)
      for (int d = 0; d < dim; ++d) key.push_back(std::llround(1e6 * xi[d]));
    CellValuesList& list = on_patches_[key];
    const dealii::Quadrature<dim> rule(points, std::vector<double>(points.size(), 1));
    while (list.size() < fields_.size())
      list.push_back(std::make_unique<dealii::FEValues<dim>>(
          *mapping_, *fields_[list.size()].scalar_element, rule, flags()));
    return list;
  }

  const dealii::Mapping<dim>* mapping_;
  std::vector<RegionField<dim>> fields_;
  dealii::FE_Q<dim> linear_{1};
  dealii::FEFaceValues<dim> vertex_weights_;
  CellValuesList on_cell_;
  std::vector<std::unique_ptr<dealii::FEFaceValues<dim>>> on_face_;
  std::map<std::vector<std::int64_t>, CellValuesList> on_patches_;
};

}  // namespace sumac::testing
