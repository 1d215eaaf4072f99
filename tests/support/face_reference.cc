#include "support/face_reference.h"

#include "support/face_regions.h"
#include "support/reference_mesh.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/full_matrix.h>
#include <deal.II/lac/sparse_matrix.h>
#include <deal.II/lac/vector.h>

#include <cmath>

#include "sumac/base/error.h"

namespace sumac::testing {
namespace {

using MatrixIndex = dealii::types::global_dof_index;

/// Entry 0 is the value of a component, and the others are its gradient.
template <int dim>
double& entry_of(Jet<dim>& jet, int component, int entry) {
  return entry == 0 ? jet.values[component] : jet.gradients[component][entry - 1];
}

/// The basis functions of the free DoFs of one component, on one side of a region.
struct SideBasis {
  int side;
  int component;
  std::vector<MatrixIndex> dofs;  ///< Ascending.
  /// As [point, entry of a jet][DoF].
  dealii::FullMatrix<double> jets;
};

template <int dim>
std::vector<SideBasis> bases_of(const Region<dim>& region,
                                const std::vector<FunctionSpace<dim>>& fields,
                                const std::vector<std::uint8_t>& is_constrained) {
  std::vector<SideBasis> bases;
  for (int side = 0; side < static_cast<int>(region.sides.size()); ++side) {
    int component = 0;
    GlobalIndex first_dof = 0;
    for (std::size_t i = 0; i < fields.size(); first_dof += fields[i++].n_dofs()) {
      const ShapeTable<dim>& table = region.sides[side].fields[i];
      const std::size_t n = fields[i].n_components();
      const std::size_t n_points = table.points.size();
      for (std::size_t c = 0; c < n; ++c) {
        std::map<MatrixIndex, std::vector<std::pair<std::size_t, double>>> shapes_of_dofs;
        for (std::size_t k = c; k < table.masters.size(); k += n)
          for (const auto& [dof, weight] : table.masters[k])
            if (is_constrained[first_dof + dof] == 0)
              shapes_of_dofs[first_dof + dof].emplace_back(k / n, weight);

        SideBasis basis{side, component++, {}, dealii::FullMatrix<double>()};
        if (shapes_of_dofs.empty()) continue;
        basis.jets.reinit(n_points * (dim + 1), shapes_of_dofs.size());
        for (const auto& [dof, shapes] : shapes_of_dofs) {
          for (const auto& [shape, weight] : shapes)
            for (std::size_t q = 0, k = shape * n_points; q < n_points; ++q, ++k)
              for (int e = 0; e <= dim; ++e)
                basis.jets(q * (dim + 1) + e, basis.dofs.size()) +=
                    weight * (e == 0 ? table.values[k] : table.gradients[k][e - 1]);
          basis.dofs.push_back(dof);
        }
        bases.push_back(std::move(basis));
      }
    }
  }
  return bases;
}

template <int dim>
SidePoint<dim> point_of(const Region<dim>& region, int own_side, std::size_t q) {
  const ShapeTable<dim>& table = region.sides[0].fields[0];
  SidePoint<dim> at{table.points[q], (own_side == 0 ? 1.0 : -1.0) * table.normals[q]};
  for (std::size_t k = 0; k < region.sides.size(); ++k) {
    const auto& side = region.sides[k == 0 ? own_side : 1 - own_side];
    at.cell_size[k] = region.is_cell ? 0 : side.cell_sizes[q];
    at.material[k] = side.material;
  }
  return at;
}

template <int dim>
void add_block(const Region<dim>& region, const typename FaceForm<dim>::Integrand& integrand,
               const SideBasis& test, const SideBasis& trial,
               dealii::SparseMatrix<double>& matrix) {
  const std::vector<double>& JxW = region.sides[0].fields[0].JxW;
  const std::size_t n = trial.dofs.size();
  // The integrand is linear, so its answers to unit jets give those to all trial functions.
  dealii::FullMatrix<double> factors(trial.jets.m(), n);
  for (std::size_t q = 0; q < JxW.size(); ++q) {
    const SidePoint<dim> at = point_of(region, test.side, q);
    for (int j = 0; j <= dim; ++j) {
      std::array<Jet<dim>, 2> unit{};
      entry_of(unit[trial.side == test.side ? 0 : 1], trial.component, j) = JxW[q];
      Jet<dim> answer = integrand(at, unit[0], unit[1]);
      const double* given = &trial.jets(q * (dim + 1) + j, 0);
      for (int i = 0; i <= dim; ++i) {
        const double weight = entry_of(answer, test.component, i);
        double* sum = &factors(q * (dim + 1) + i, 0);
        for (std::size_t k = 0; k < n && weight != 0; ++k) sum[k] += weight * given[k];
      }
    }
  }
  dealii::FullMatrix<double> block(test.dofs.size(), n);
  test.jets.Tmmult(block, factors);
  for (std::size_t i = 0; i < test.dofs.size(); ++i)
    matrix.add(test.dofs[i], n, trial.dofs.data(), &block(i, 0), /*elide_zero_values=*/false,
               /*col_indices_are_sorted=*/true);
}

template <int dim>
std::vector<dealii::Tensor<1, dim>> periods_of(const Mesh<dim>& mesh) {
  std::vector<Point<3>> shifts;
  if (const auto& whole = mesh.state().forest().roots->whole)
    for (const auto& pair : whole->periodic_pairs) shifts.push_back(pair.shift);
  detail::broadcast(mesh.communicator(), shifts);
  std::vector<dealii::Tensor<1, dim>> periods(shifts.size());
  for (std::size_t k = 0; k < shifts.size(); ++k)
    for (int d = 0; d < dim; ++d) periods[k][d] = shifts[k][d];
  return periods;
}

template <int dim>
RegionField<dim> discontinuous_field(const FunctionSpace<dim>& space, const MeshCopy<dim>& mesh) {
  const auto element = std::make_shared<dealii::FE_DGQ<dim>>(space.degree());
  const int n = space.n_components();
  std::vector<GlobalIndex> dofs;
  for (const LocalIndex node : space.arrays()->cell_nodes.expanded())
    for (int c = 0; c < n; ++c) dofs.push_back(space.index_map()->to_global(node * n + c));
  return {element, [&mesh, all = detail::gather_all(space.communicator(), dofs),
                    per_cell = element->n_dofs_per_cell() * n](const auto& cell) {
            typename RegionField<dim>::Masters masters;
            for (std::size_t k = 0; k < per_cell; ++k)
              masters.push_back({{all[mesh.place_of(cell) * per_cell + k], 1.0}});
            return masters;
          }};
}

template <int dim>
RegionField<dim> continuous_field(int degree, const ShapeTables<dim>& tables,
                                  const MeshCopy<dim>& mesh) {
  std::map<typename MeshCopy<dim>::Cell, typename RegionField<dim>::Masters> masters;
  for (std::size_t k = 0; k < mesh.own_cells.size(); ++k)
    masters[mesh.own_cells[k]] = tables.cells[k].masters;
  return {std::make_shared<dealii::FE_Q<dim>>(degree),
          [masters](const auto& cell) { return masters.at(cell); }};
}

}  // namespace

template <int dim>
FaceReference<dim>::FaceReference(std::vector<FunctionSpace<dim>> fields, int n_points_1d,
                                  Points points)
    : fields_(std::move(fields)) {
  const Mesh<dim>& given = fields_[0].mesh();
  const MeshCopy<dim> mesh(given);
  const auto materials = detail::gather_all(given.communicator(), given.arrays()->materials);
  for (const auto& cell : mesh.triangulation.active_cell_iterators())
    cell->set_material_id(materials[mesh.place_of(cell)]);

  std::vector<RegionField<dim>> region_fields;
  for (const FunctionSpace<dim>& field : fields_)
    if (field.is_discontinuous()) {
      region_fields.push_back(discontinuous_field(field, mesh));
      is_constrained_.resize(is_constrained_.size() + field.n_dofs());
    } else {
      const auto tables = Reference<dim>(field, 1).shape_tables();
      region_fields.push_back(continuous_field(field.degree(), tables, mesh));
      is_constrained_.insert(is_constrained_.end(), tables.is_constrained.begin(),
                             tables.is_constrained.end());
    }

  dealii::Quadrature<1> rule = dealii::QGauss<1>(n_points_1d);
  if (points == Points::gauss_lobatto) rule = dealii::QGaussLobatto<1>(n_points_1d);
  const FaceNeighbors<dim> neighbors(mesh.triangulation, periods_of(given));
  RegionCopier<dim> copier(mesh, std::move(region_fields), rule);
  for (const auto& cell : mesh.own_cells) copier.append(cell, neighbors, regions_);
}

template <int dim>
FaceResults FaceReference<dim>::evaluate(const FaceForm<dim>& form, const FieldEntries& src) const {
  const auto integrand_of = [&](const Region<dim>& region) -> const auto& {
    if (region.is_cell) return form.on_cells;
    return region.sides.size() == 2 ? form.on_interior_faces : form.on_boundary;
  };
  const auto n_dofs = static_cast<MatrixIndex>(is_constrained_.size());
  std::vector<std::vector<SideBasis>> bases(regions_.size());
  dealii::DynamicSparsityPattern couplings(n_dofs);
  for (std::size_t k = 0; k < regions_.size(); ++k) {
    if (integrand_of(regions_[k])) bases[k] = bases_of(regions_[k], fields_, is_constrained_);
    for (const SideBasis& test : bases[k])
      for (const SideBasis& trial : bases[k])
        for (const MatrixIndex row : test.dofs)
          couplings.add_entries(row, trial.dofs.begin(), trial.dofs.end(), true);
  }
  dealii::SparsityPattern pattern;
  pattern.copy_from(couplings);
  // The matrix has the terms of this rank's regions, so the results are summed over the ranks.
  dealii::SparseMatrix<double> matrix(pattern);
  for (std::size_t k = 0; k < regions_.size(); ++k)
    for (const SideBasis& test : bases[k])
      for (const SideBasis& trial : bases[k])
        add_block(regions_[k], integrand_of(regions_[k]), test, trial, matrix);

  MPI_Comm comm = fields_[0].communicator();
  dealii::Vector<double> u(n_dofs);
  double* next = u.data();
  for (const auto& owned : src)
    for (const double entry : detail::gather_all(comm, owned)) *next++ = entry;
  dealii::Vector<double> product(n_dofs);
  matrix.vmult(product, u);
  std::vector<double> diagonal(n_dofs);
  for (MatrixIndex dof = 0; dof < n_dofs; ++dof) diagonal[dof] = matrix.diag_element(dof);
  mpi::sum(comm, product.data(), n_dofs);
  mpi::sum(comm, diagonal.data(), n_dofs);
  if (!std::isfinite(product.l1_norm())) throw Error("The reference's product is not finite.");

  FaceResults results{src, src};
  GlobalIndex first_dof = 0;
  for (std::size_t i = 0; i < fields_.size(); first_dof += fields_[i++].n_dofs())
    for (LocalIndex k = 0; k < src[i].size(); ++k) {
      const GlobalIndex dof = first_dof + fields_[i].index_map()->to_global(k);
      results.product[i][k] = is_constrained_[dof] != 0 ? src[i][k] : product[dof];
      results.diagonal[i][k] = is_constrained_[dof] != 0 ? 1 : diagonal[dof];
    }
  return results;
}

template class FaceReference<2>;
template class FaceReference<3>;

}  // namespace sumac::testing
