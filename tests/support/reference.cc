#include "support/reference.h"

#include "support/copy_shapes.h"
#include "support/point_form.h"
#include "support/reference_mesh.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/lac/affine_constraints.h>

#include "sumac/base/error.h"

namespace sumac::testing {
namespace {

using Index = dealii::types::global_dof_index;
/// A sparse linear combination.
using Combination = std::vector<std::pair<Index, double>>;

template <int dim>
dealii::Quadrature<dim> make_rule(int n_points_1d, Points points) {
  if (points == Points::gauss) return dealii::QGauss<dim>(n_points_1d);
  return dealii::QGaussLobatto<dim>(n_points_1d);
}

template <int dim>
std::pair<double, dealii::Tensor<1, dim>> evaluate(const dealii::FEValuesBase<dim>& values,
                                                   const Combination& shapes, unsigned int q) {
  std::pair<double, dealii::Tensor<1, dim>> sum{};
  for (const auto& [shape, weight] : shapes) {
    sum.first += weight * values.shape_value(shape, q);
    sum.second += weight * values.shape_grad(shape, q);
  }
  return sum;
}

}  // namespace

template <int dim>
class Reference<dim>::Implementation {
 public:
  Implementation(const FunctionSpace<dim>& space, int n_points_1d, Points points)
      : space_(space),
        n_(space.n_components()),
        mesh_(space.mesh()),
        element_(space.degree()),
        dof_handler_(mesh_.triangulation),
        cell_rule_(make_rule<dim>(n_points_1d, points)),
        face_rule_(make_rule<dim - 1>(n_points_1d, points)) {
    dof_handler_.distribute_dofs(element_);
    match_numberings();
    make_constraints();
    mark_dirichlet_dofs();
  }

  std::vector<double> apply(const Form<dim>& form, const std::vector<double>& owned_src) const {
    if (owned_src.size() != space_.index_map()->n_owned())
      throw UsageError("Pass the reference the owned entries of a vector.");
    const auto src = detail::gather_all(space_.communicator(), owned_src);
    std::vector<double> dst(src.size());
    for_each_region(form, [&](const auto& values, const auto& forms, const auto& nodes) {
      std::vector<Combination> u(n_);
      for (Index i = 0; i < nodes.size(); ++i)
        for (int c = 0; c < n_; ++c) {
          u[c].emplace_back(i, 0);
          for (const auto& [dof, weight] : free_masters(nodes[i], c))
            u[c][i].second += weight * src[dof];
        }
      std::vector<double> tested(nodes.size() * n_);
      for (const auto q : values.quadrature_point_indices())
        for (int c = 0; c < n_; ++c) {
          const auto [value, gradient] = evaluate(values, u[c], q);
          for (Index i = 0; i < nodes.size(); ++i)
            for (int e = 0; e < n_; ++e)
              tested[i * n_ + e] += forms[q](c, value, gradient, e, values.shape_value(i, q),
                                             values.shape_grad(i, q));
        }
      for (Index k = 0; k < tested.size(); ++k)
        for (const auto& [dof, weight] : free_masters(nodes[k / n_], k % n_))
          dst[dof] += weight * tested[k];
    });
    return owned_sum(dst, src);
  }

  std::vector<double> diagonal(const Form<dim>& form) const {
    std::vector<double> diagonal(space_.n_dofs());
    for_each_region(form, [&](const auto& values, const auto& forms, const auto& nodes) {
      for (int c = 0; c < n_; ++c) {
        std::map<Index, Combination> basis;
        for (Index i = 0; i < nodes.size(); ++i)
          for (const auto& [dof, weight] : free_masters(nodes[i], c))
            basis[dof].emplace_back(i, weight);
        for (const auto& [dof, shapes] : basis)
          for (const auto q : values.quadrature_point_indices()) {
            const auto [value, gradient] = evaluate(values, shapes, q);
            diagonal[dof] += forms[q](c, value, gradient, c, value, gradient);
          }
      }
    });
    return owned_sum(diagonal, std::vector<double>(diagonal.size(), 1));
  }

  CellValues cell_values() const {
    dealii::FEValues<dim> values(mesh_, element_, cell_rule_,
                                 dealii::update_quadrature_points |
                                     dealii::update_inverse_jacobians | dealii::update_JxW_values);
    CellValues result;
    for (const auto& cell : mesh_.own_cells) {
      values.reinit(cell);
      for (const auto q : values.quadrature_point_indices()) {
        result.JxW.push_back(values.JxW(q));
        for (int d = 0; d < dim; ++d) {
          result.q_points.push_back(values.quadrature_point(q)[d]);
          for (int e = 0; e < dim; ++e)
            result.inv_jacobians.push_back(values.inverse_jacobian(q)[d][e]);
        }
      }
      const auto nodes = nodes_of(cell);
      for (const auto i : element_.get_poly_space_numbering_inverse())
        for (int c = 0; c < n_; ++c) result.dofs.push_back(first_dof_[nodes[i]] + c);
    }
    return result;
  }

  ShapeTables<dim> shape_tables() const {
    const auto table_of = [&](const dealii::FEValuesBase<dim>& values) {
      ShapeTable<dim> table = copy_shapes(values);
      for (const Index node : nodes_of(values.get_cell()))
        for (int c = 0; c < n_; ++c) {
          auto& masters = table.masters.emplace_back();
          for (const auto& [master, weight] : masters_[node])
            masters.push_back({first_dof_[master] + c, weight});
        }
      return table;
    };
    ShapeTables<dim> tables;
    dealii::FEValues<dim> cell_values(mesh_, element_, cell_rule_, flags_of_shape_tables);
    for (const auto& cell : mesh_.own_cells) {
      cell_values.reinit(cell);
      tables.cells.push_back(table_of(cell_values));
    }
    dealii::FEFaceValues<dim> face_values(mesh_, element_, face_rule_,
                                          flags_of_shape_tables | dealii::update_normal_vectors);
    for (const auto& [cell, face] : space_.arrays()->mesh->boundary_faces) {
      face_values.reinit(mesh_.own_cells[cell], face);
      tables.faces.push_back(table_of(face_values));
    }
    tables.is_constrained.resize(space_.n_dofs());
    for (Index node = 0; node < masters_.size(); ++node)
      for (GlobalIndex dof = first_dof_[node]; dof < first_dof_[node] + n_; ++dof)
        tables.is_constrained[dof] = is_dirichlet_[dof] != 0 || masters_[node][0].first != node;
    return tables;
  }

 private:
  using DofCell = typename dealii::DoFHandler<dim>::cell_iterator;

  std::vector<Index> nodes_of(const typename MeshCopy<dim>::Cell& cell) const {
    std::vector<Index> nodes(element_.n_dofs_per_cell());
    detail::with_dofs(cell, dof_handler_)->get_dof_indices(nodes);
    return nodes;
  }

  /// Fails unless sumac's nodes are a permutation of deal.II's.
  void match_numberings() {
    const auto lexicographic = element_.get_poly_space_numbering_inverse();
    std::vector<std::array<GlobalIndex, 2>> pairs;
    const auto cell_nodes = space_.arrays()->cell_nodes.expanded();
    auto local = cell_nodes.begin();
    for (const auto& cell : mesh_.own_cells) {
      const auto nodes = nodes_of(cell);
      for (const auto i : lexicographic)
        pairs.push_back({nodes[i], space_.index_map()->to_global(*local++ * n_)});
    }
    pairs = detail::gather_all(space_.communicator(), pairs);
    detail::sort_unique(pairs);
    for (const auto& pair : pairs) first_dof_.push_back(pair[1]);
    auto distinct = first_dof_;
    detail::sort_unique(distinct);
    if (pairs.size() != dof_handler_.n_dofs() || distinct.size() != pairs.size() ||
        space_.n_dofs() != static_cast<GlobalIndex>(pairs.size()) * n_)
      throw Error("sumac and deal.II disagree on which nodes the cells share.");
  }

  void make_constraints() {
    dealii::AffineConstraints<double> constraints;
    dealii::DoFTools::make_hanging_node_constraints(dof_handler_, constraints);
    // The ladder's periodic meshes are boxes, whose faces need no turning.
    std::vector<std::array<std::uint32_t, 3>> sides;
    if (const auto& whole = space_.mesh().state().forest().roots->whole)
      for (const auto& [from, link] : whole->links)
        if (from.second % 2 == 0)
          sides.push_back({from.first, link.root, std::uint32_t(from.second)});
    detail::broadcast(space_.communicator(), sides);
    for (const auto& [root, partner, face] : sides) {
      const DofCell lower(&mesh_.triangulation, 0, root, &dof_handler_);
      const DofCell upper(&mesh_.triangulation, 0, partner, &dof_handler_);
      dealii::DoFTools::make_periodicity_constraints(lower->face(face), upper->face(face + 1),
                                                     constraints);
    }
    constraints.close();

    for (Index node = 0; node < dof_handler_.n_dofs(); ++node)
      masters_.push_back(constraints.is_constrained(node)
                             ? *constraints.get_constraint_entries(node)
                             : Combination{{node, 1}});
    adopt_periodic_masters();
  }

  /// Which of several equal nodes stands for them all is a matter of choice, so take sumac's.
  void adopt_periodic_masters() {
    std::vector<GlobalIndex> constrained;
    for (const LocalIndex node : space_.arrays()->constraints.nodes)
      constrained.push_back(space_.index_map()->to_global(node * n_));
    constrained = detail::gather_all(space_.communicator(), constrained);
    detail::sort_unique(constrained);

    std::map<Index, Index> chosen;
    for (Index node = 0; node < masters_.size(); ++node) {
      if (std::binary_search(constrained.begin(), constrained.end(), first_dof_[node])) continue;
      if (masters_[node].size() != 1 || !chosen.emplace(masters_[node][0].first, node).second)
        throw Error("sumac leaves a node free that deal.II constrains.");
    }
    for (Combination& masters : masters_)
      for (auto& master : masters) {
        if (chosen.count(master.first) == 0)
          throw Error("sumac constrains a node that deal.II leaves free.");
        master.first = chosen[master.first];
      }
  }

  void mark_dirichlet_dofs() {
    const detail::MeshArrays& mesh = *space_.arrays()->mesh;
    is_dirichlet_.resize(space_.n_dofs());
    for (const auto& [groups, components, complement] : space_.dirichlet().parts) {
      const auto named = groups.empty() ? std::vector<LocalIndex>{} : mesh.faces_in(groups);
      for (LocalIndex k = 0; k < mesh.boundary_faces.size(); ++k) {
        if (std::binary_search(named.begin(), named.end(), k) == complement) continue;
        const auto [cell, face] = mesh.boundary_faces[k];
        std::vector<Index> nodes(element_.n_dofs_per_face());
        detail::with_dofs(mesh_.own_cells[cell], dof_handler_)->face(face)->get_dof_indices(nodes);
        for (int c = 0; c < n_; ++c)
          if (components.empty() || std::count(components.begin(), components.end(), c) > 0)
            for (const Index node : nodes)
              for (const auto& master : masters_[node])
                is_dirichlet_[first_dof_[master.first] + c] = 1;
      }
    }
    mpi::sum(space_.communicator(), is_dirichlet_.data(), is_dirichlet_.size());
  }

  /// A node's component in terms of sumac's global DoFs, with zero for the Dirichlet ones.
  Combination free_masters(Index node, int component) const {
    Combination result;
    for (const auto& [master, weight] : masters_[node])
      if (is_dirichlet_[first_dof_[master] + component] == 0)
        result.emplace_back(first_dof_[master] + component, weight);
    return result;
  }

  /// Sums over the ranks, takes the constrained entries from `constrained`, and keeps our part.
  std::vector<double> owned_sum(std::vector<double> partial,
                                const std::vector<double>& constrained) const {
    mpi::sum(space_.communicator(), partial.data(), partial.size());
    for (Index node = 0; node < masters_.size(); ++node)
      for (GlobalIndex dof = first_dof_[node]; dof < first_dof_[node] + n_; ++dof)
        if (is_dirichlet_[dof] != 0 || masters_[node][0].first != node)
          partial[dof] = constrained[dof];
    const auto first = partial.begin() + space_.index_map()->first_owned();
    return {first, first + space_.index_map()->n_owned()};
  }

  /// Calls `visit(values, forms at the points, nodes)` for our cells and for their Robin faces.
  template <class Visit>
  void for_each_region(const Form<dim>& form, const Visit& visit) const {
    if ((form.lambda || form.mu) && n_ != dim) throw UsageError("Elasticity needs dim components.");
    const auto integrate = [&](const dealii::FEValuesBase<dim>& values, const Form<dim>& terms) {
      std::vector<PointForm<dim>> forms;
      for (const auto q : values.quadrature_point_indices()) forms.emplace_back(terms, values, q);
      visit(values, forms, nodes_of(values.get_cell()));
    };
    const auto flags = dealii::update_values | dealii::update_gradients |
                       dealii::update_quadrature_points | dealii::update_JxW_values;
    dealii::FEValues<dim> cell_values(mesh_, element_, cell_rule_, flags);
    for (const auto& cell : mesh_.own_cells) {
      cell_values.reinit(cell);
      integrate(cell_values, form);
    }
    if (!form.robin) return;

    Form<dim> on_boundary;
    on_boundary.mass = form.robin;
    dealii::FEFaceValues<dim> face_values(mesh_, element_, face_rule_, flags);
    for (const LocalIndex k : space_.arrays()->mesh->faces_in(form.robin_groups)) {
      const auto [cell, face] = space_.arrays()->mesh->boundary_faces[k];
      face_values.reinit(mesh_.own_cells[cell], face);
      integrate(face_values, on_boundary);
    }
  }

  FunctionSpace<dim> space_;
  int n_;  ///< The number of components.
  MeshCopy<dim> mesh_;
  dealii::FE_Q<dim> element_;
  dealii::DoFHandler<dim> dof_handler_;
  dealii::Quadrature<dim> cell_rule_;
  dealii::Quadrature<dim - 1> face_rule_;
  std::vector<GlobalIndex> first_dof_;  ///< sumac's first DoF at each of deal.II's nodes.
  std::vector<Combination> masters_;    ///< For each of deal.II's nodes; itself if it is free.
  std::vector<double> is_dirichlet_;    ///< For each of sumac's DoFs.
};

template <int dim>
Reference<dim>::Reference(const FunctionSpace<dim>& space, int n_points_1d, Points points)
    : implementation_(std::make_shared<Implementation>(space, n_points_1d, points)) {}

template <int dim>
std::vector<double> Reference<dim>::apply(const Form<dim>& form,
                                          const std::vector<double>& src) const {
  return implementation_->apply(form, src);
}

template <int dim>
std::vector<double> Reference<dim>::diagonal(const Form<dim>& form) const {
  return implementation_->diagonal(form);
}

template <int dim>
CellValues Reference<dim>::cell_values() const {
  return implementation_->cell_values();
}

template <int dim>
ShapeTables<dim> Reference<dim>::shape_tables() const {
  return implementation_->shape_tables();
}

template class Reference<2>;
template class Reference<3>;

}  // namespace sumac::testing
