#include "support/simplex_reference.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/fe/fe_simplex_p.h>
#include <deal.II/fe/mapping_fe.h>
#include <deal.II/grid/tria.h>
#include <deal.II/grid/tria_description.h>

#include "base/exchange.h"
#include "space/cell_values.h"
#include "sumac/base/detail/cell_rule.h"
#include "support/copy_shapes.h"
#include "support/point_form.h"

namespace sumac::testing {
namespace {

/// For each of deal.II's shape functions, sumac's node at the same place of the reference cell.
template <int dim>
std::vector<int> nodes_of_shapes(const dealii::FiniteElement<dim>& element) {
  const int degree = element.degree;
  std::vector<int> nodes;
  for (const dealii::Point<dim>& xi : element.get_unit_support_points()) {
    detail::LatticePoint point{{degree}};
    for (int d = 0; d < dim; ++d) point[0] -= point[1 + d] = std::lround(degree * xi[d]);
    nodes.push_back(detail::simplex_node(dim, point));
  }
  return nodes;
}

template <int dim>
void make_single_cell(dealii::Triangulation<dim>& triangulation, const double* coordinates) {
  std::vector<dealii::Point<dim>> vertices(dim + 1);
  dealii::CellData<dim> cell(dim + 1);
  for (int v = 0; v <= dim; ++v) {
    cell.vertices[v] = v;
    for (int d = 0; d < dim; ++d) vertices[v][d] = coordinates[v * dim + d];
  }
  triangulation.create_triangulation(vertices, {cell}, {});
}

/// deal.II numbers the faces in another way.
int dealii_face(int dim, int opposite_vertex) {
  return dim == 2 ? (opposite_vertex + 1) % 3 : 3 - opposite_vertex;
}

template <int dim>
dealii::Quadrature<dim> dealii_rule(const detail::WeightedPoints& rule) {
  std::vector<dealii::Point<dim>> points(rule.points.size());
  for (std::size_t q = 0; q < points.size(); ++q)
    for (int d = 0; d < dim; ++d) points[q][d] = rule.points[q][d];
  return {points, rule.weights};
}

struct Entry {
  GlobalIndex row;
  GlobalIndex column;
  double value;
};

/// `dofs` are local, as [shape function][component].
template <int dim>
void append_matrix(const detail::SpaceArrays& space, const std::vector<LocalIndex>& dofs,
                   const Form<dim>& form, const dealii::FEValuesBase<dim>& values,
                   std::vector<Entry>& entries) {
  std::vector<PointForm<dim>> forms;
  for (const auto q : values.quadrature_point_indices()) forms.emplace_back(form, values, q);
  const unsigned int n = space.n_components;
  for (unsigned int i = 0; i < dofs.size(); ++i)
    for (unsigned int j = 0; j < dofs.size(); ++j) {
      if (space.is_dirichlet[dofs[i]] != 0 || space.is_dirichlet[dofs[j]] != 0) continue;
      double sum = 0;
      for (const auto q : values.quadrature_point_indices())
        sum += forms[q](j % n, values.shape_value(j / n, q), values.shape_grad(j / n, q), i % n,
                        values.shape_value(i / n, q), values.shape_grad(i / n, q));
      entries.push_back(
          {space.index_map->to_global(dofs[i]), space.index_map->to_global(dofs[j]), sum});
    }
}

}  // namespace

template <int dim>
SimplexReference::SimplexReference(const FunctionSpace<dim>& space, const Form<dim>& form)
    : index_map_(space.index_map()) {
  const detail::SpaceArrays& arrays = *space.arrays();
  const dealii::FE_SimplexP<dim> element(space.degree());
  const dealii::MappingFE<dim> mapping(dealii::FE_SimplexP<dim>(1));
  const auto flags = dealii::update_values | dealii::update_gradients |
                     dealii::update_quadrature_points | dealii::update_JxW_values;
  Form<dim> on_boundary;
  on_boundary.mass = form.robin;

  std::vector<Entry> entries;
  for (std::size_t cell = 0; cell < arrays.mesh->n_cells; ++cell) {
    std::vector<LocalIndex> dofs;
    for (const int node : nodes_of_shapes(element))
      for (int c = 0; c < space.n_components(); ++c)
        dofs.push_back(arrays.cell_nodes(cell, node) * space.n_components() + c);
    dealii::Triangulation<dim> triangulation;
    make_single_cell(triangulation, detail::geometry_of(*arrays.mesh, cell));
    const auto copy = triangulation.begin();
    dealii::FEValues<dim> values(mapping, element, dealii::QWitherdenVincentSimplex<dim>(3), flags);
    values.reinit(copy);
    append_matrix(arrays, dofs, form, values, entries);

    for (const auto& [owner, opposite_vertex] : arrays.mesh->boundary_faces) {
      if (owner != cell || !form.robin) continue;
      dealii::FEFaceValues<dim> face_values(mapping, element, dealii::QGaussSimplex<dim - 1>(3),
                                            flags);
      face_values.reinit(copy, dealii_face(dim, opposite_vertex));
      append_matrix(arrays, dofs, on_boundary, face_values, entries);
    }
  }

  for (LocalIndex i = 0; i < index_map_->n_owned(); ++i)
    if (arrays.is_dirichlet[i] != 0)
      entries.push_back({index_map_->to_global(i), index_map_->to_global(i), 1});
  for (const auto& [row, column, value] : detail::gather_all(space.communicator(), entries))
    entries_[{row, column}] += value;
}

std::vector<double> SimplexReference::apply(const std::vector<double>& src) const {
  const auto whole = detail::gather_all(index_map_->communicator(), src);
  std::vector<double> product(whole.size());
  for (const auto& [place, value] : entries_) product[place.first] += value * whole[place.second];
  std::vector<double> owned(src.size());
  for (LocalIndex i = 0; i < owned.size(); ++i) owned[i] = product[index_map_->to_global(i)];
  return owned;
}

std::vector<double> SimplexReference::diagonal() const {
  std::vector<double> owned(index_map_->n_owned());
  for (LocalIndex i = 0; i < owned.size(); ++i)
    owned[i] = entries_.at({index_map_->to_global(i), index_map_->to_global(i)});
  return owned;
}

template <int dim>
ShapeTables<dim> simplex_shape_tables(const FunctionSpace<dim>& space, int exactness) {
  const detail::SpaceArrays& arrays = *space.arrays();
  const IndexMap& map = *space.index_map();
  const dealii::FE_SimplexP<dim> element(space.degree());
  const dealii::MappingFE<dim> mapping(dealii::FE_SimplexP<dim>(1));
  const auto rule = dealii_rule<dim>(detail::simplex_rule(dim, exactness));
  const int n = space.n_components();

  ShapeTables<dim> tables;
  for (std::size_t cell = 0; cell < arrays.mesh->n_cells; ++cell) {
    const auto table_of = [&](const dealii::FEValuesBase<dim>& values) {
      ShapeTable<dim> table = copy_shapes(values);
      for (const int node : nodes_of_shapes(element))
        for (int c = 0; c < n; ++c)
          table.masters.push_back({{map.to_global(arrays.cell_nodes(cell, node) * n + c), 1}});
      return table;
    };
    dealii::Triangulation<dim> triangulation;
    make_single_cell(triangulation, detail::geometry_of(*arrays.mesh, cell));
    dealii::FEValues<dim> values(mapping, element, rule, flags_of_shape_tables);
    values.reinit(triangulation.begin());
    tables.cells.push_back(table_of(values));
    for (const auto& [owner, opposite_vertex] : arrays.mesh->boundary_faces) {
      if (owner != cell) continue;
      dealii::FEFaceValues<dim> face_values(mapping, element, dealii::QGaussSimplex<dim - 1>(3),
                                            flags_of_shape_tables | dealii::update_normal_vectors);
      face_values.reinit(triangulation.begin(), dealii_face(dim, opposite_vertex));
      tables.faces.push_back(table_of(face_values));
    }
  }
  std::vector<std::uint8_t> owned = arrays.is_dirichlet;
  owned.resize(map.n_owned());
  tables.is_constrained = detail::gather_all(space.communicator(), owned);
  return tables;
}

template ShapeTables<2> simplex_shape_tables(const FunctionSpace<2>&, int);
template ShapeTables<3> simplex_shape_tables(const FunctionSpace<3>&, int);
template SimplexReference::SimplexReference(const FunctionSpace<2>&, const Form<2>&);
template SimplexReference::SimplexReference(const FunctionSpace<3>&, const Form<3>&);

}  // namespace sumac::testing
