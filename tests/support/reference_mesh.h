#pragma once

#include "mesh/dealii_forest.h"

#include <map>
#include <vector>

#include "base/exchange.h"
#include "mesh/mesh_state.h"
#include "mesh/tensor_grid.h"
#include "sumac/mesh/mesh.h"

namespace sumac::testing {

/// A serial triangulation with the cells of all ranks, and their mapping.
template <int dim>
class MeshCopy : public detail::MappingByPoints<dim> {
 public:
  using Cell = typename dealii::Triangulation<dim>::cell_iterator;

  explicit MeshCopy(const Mesh<dim>& mesh)
      : detail::MappingByPoints<dim>(mesh.arrays()->mapping_degree),
        geometry_nodes_(detail::gather_all(mesh.communicator(), mesh.arrays()->geometry_nodes)) {
    const detail::Forest& forest = mesh.state().forest();
    copy_roots(*forest.roots, forest.comm);

    const auto all_keys = detail::gather_all(forest.comm, forest.keys);
    const auto descend = [&](const detail::CellKey& key, int level) {
      Cell cell(&triangulation, 0, key.tree);
      for (int l = 1; l <= level; ++l) cell = cell->child(key.child_number(dim, l));
      return cell;
    };
    for (int level = 0; level < forest.max_level; ++level) {
      for (const auto& key : all_keys)
        if (key.level > level) descend(key, level)->set_refine_flag();
      triangulation.execute_coarsening_and_refinement();
    }
    for (const auto& key : forest.keys) own_cells.push_back(descend(key, key.level));
    for (const auto& key : all_keys) places_.emplace(descend(key, key.level), places_.size());
  }

  /// The place of a cell among those of all ranks, in the order of the ranks.
  std::size_t place_of(const Cell& cell) const { return places_.at(cell); }

  dealii::Triangulation<dim> triangulation;
  std::vector<Cell> own_cells;

 private:
  void copy_roots(const detail::RootSummary& summary, MPI_Comm comm) {
    std::vector<detail::Root> roots;
    std::vector<Point<3>> corners;
    if (summary.whole) roots = summary.whole->roots;
    for (std::size_t root = 0; root < roots.size(); ++root)
      for (const Point<3>& xi : detail::grid_points(dim, {0, 1}))
        corners.push_back(summary.whole->point(root, xi));
    detail::broadcast(comm, roots);
    detail::broadcast(comm, corners);

    std::vector<dealii::Point<dim>> vertices(detail::count_vertices(roots));
    std::vector<dealii::CellData<dim>> cells(roots.size());
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const std::size_t v = i % (1 << dim);
      const std::size_t vertex = cells[i >> dim].vertices[v] = roots[i >> dim].vertices[v];
      for (int d = 0; d < dim; ++d) vertices[vertex][d] = corners[i][d];
    }
    triangulation.create_triangulation(vertices, cells, {});
  }

  std::vector<dealii::Point<dim>> support_points(const Cell& cell) const override {
    const auto& hierarchic = this->renumber_lexicographic_to_hierarchic;
    std::vector<dealii::Point<dim>> points(hierarchic.size());
    const double* x = &geometry_nodes_[place_of(cell) * points.size() * dim];
    for (const auto i : hierarchic)
      for (int d = 0; d < dim; ++d) points[i][d] = *x++;
    return points;
  }

  // From 9.5 on, a mapping of degree 1 asks for these in place of the support points.
  using Vertices = decltype(std::declval<dealii::MappingQ<dim>>().get_vertices(Cell()));
  Vertices get_vertices(const Cell& cell) const override {
    const auto points = support_points(cell);
    return Vertices(points.begin(), points.begin() + (1 << dim));
  }

  // The triangulation's vertices say nothing about which mapped cells are alike.
  dealii::CellSimilarity::Similarity fill_fe_values(
      const Cell& cell, dealii::CellSimilarity::Similarity, const dealii::Quadrature<dim>& rule,
      const typename dealii::Mapping<dim>::InternalDataBase& data,
      dealii::internal::FEValuesImplementation::MappingRelatedData<dim, dim>& output)
      const override {
    return dealii::MappingQ<dim>::fill_fe_values(cell, dealii::CellSimilarity::none, rule, data,
                                                 output);
  }

  std::vector<double> geometry_nodes_;
  std::map<Cell, std::size_t> places_;
};

}  // namespace sumac::testing
