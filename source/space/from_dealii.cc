#include "../mesh/dealii_forest.h"

#include <deal.II/distributed/tria.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/fe/mapping_cartesian.h>
#include <deal.II/fe/mapping_q.h>
#include <fmt/format.h>

#include "../base/exchange.h"
#include "../base/private_communicator.h"
#include "../mesh/tensor_grid.h"
#include "sumac/base/error.h"
#include "sumac/dealii.h"
#include "user_constraints.h"

namespace sumac {
namespace detail {
namespace {

using DealiiIndex = dealii::types::global_dof_index;

[[noreturn]] void refuse(const std::string& reason) { throw InputError("from_dealii: " + reason); }

template <int dim>
void check_triangulation(const dealii::Triangulation<dim>& triangulation) {
  if (dynamic_cast<const dealii::parallel::TriangulationBase<dim>*>(&triangulation) &&
      !dynamic_cast<const dealii::parallel::distributed::Triangulation<dim>*>(&triangulation))
    refuse("the triangulation must be serial or parallel::distributed.");
  if (!triangulation.all_reference_cells_are_hyper_cube())
    refuse(
        "all cells must be quadrilaterals or hexahedra. For triangles or tetrahedra, use "
        "Mesh::read with Simplices::keep.");
  if (triangulation.get_anisotropic_refinement_flag())
    refuse("anisotropic refinement is not supported.");
  if (static_cast<int>(triangulation.n_levels()) > deepest_level(dim) + 1)
    refuse(fmt::format("a coarse cell can be refined at most {} times.", deepest_level(dim)));
}

/// The components of the user's element that make one of our spaces.
struct UserField {
  unsigned int first_component;
  unsigned int n_components;
  int degree = 0;
  bool is_discontinuous = false;
};

/// The element of one component, or null unless that is FE_Q or FE_DGQ on its default nodes.
template <int dim>
const dealii::FE_Poly<dim>* scalar_element(const dealii::FiniteElement<dim>& element,
                                           unsigned int component) {
  if (!element.is_primitive()) return nullptr;
  const auto& part = element.get_sub_fe(component, 1);
  const dealii::FE_Poly<dim>* scalar = dynamic_cast<const dealii::FE_Q<dim>*>(&part);
  if (!scalar) scalar = dynamic_cast<const dealii::FE_DGQ<dim>*>(&part);
  // The Legendre and Hermite bases derive from FE_DGQ, and have no nodes.
  if (!scalar || scalar->degree == 0 || !scalar->has_support_points()) return nullptr;
  const auto nodes = element_nodes(scalar->degree);
  const auto lexicographic = scalar->get_poly_space_numbering_inverse();
  for (std::size_t i = 0; i < nodes.size(); ++i)
    if (std::abs(scalar->unit_support_point(lexicographic[i])[0] - nodes[i]) > 1e-13)
      return nullptr;
  return scalar;
}

template <int dim>
[[noreturn]] void refuse_element(const dealii::FiniteElement<dim>& element,
                                 unsigned int component) {
  if (element.is_primitive() && element.get_sub_fe(component, 1).n_dofs_per_face() == 0)
    refuse(fmt::format(
        "{} does not store a function by its values at the Gauss-Lobatto nodes, as sumac's "
        "discontinuous spaces do. Use FE_DGQ of a degree from 1 to {} in its place.",
        element.get_sub_fe(component, 1).get_name(), FunctionSpace<dim>::max_degree));
  refuse(fmt::format("{} is not FE_Q or FE_DGQ on its default nodes, or an FESystem of those.",
                     element.get_name()));
}

/// A field for each base element if `is_mixed`, and else one for the whole element.
template <int dim>
std::vector<UserField> fields_of(const dealii::DoFHandler<dim>& dof_handler, bool is_mixed) {
  if (dof_handler.has_hp_capabilities()) refuse("all cells must have the same element.");
  const auto& element = dof_handler.get_fe();
  const unsigned int n_bases = element.n_base_elements();
  if (is_mixed && (n_bases < 2 || n_bases > max_fields))
    refuse(fmt::format(
        "mixed_from_dealii takes an FESystem of 2 to {} base elements, and {} has {}. For one, "
        "call from_dealii.",
        max_fields, element.get_name(), n_bases));

  std::vector<UserField> fields;
  if (!is_mixed) fields.push_back({0, element.n_components()});
  for (unsigned int base = 0, first = 0; is_mixed && base < n_bases; ++base) {
    fields.push_back(
        {first, element.element_multiplicity(base) * element.base_element(base).n_components()});
    first += fields.back().n_components;
  }
  for (UserField& field : fields)
    for (unsigned int c = 0; c < field.n_components; ++c) {
      const auto* scalar = scalar_element(element, field.first_component + c);
      if (!scalar) refuse_element(element, field.first_component + c);
      const bool is_discontinuous = scalar->n_dofs_per_face() == 0;
      if (c == 0) {
        field.degree = scalar->degree;
        field.is_discontinuous = is_discontinuous;
      }
      const bool has_same_degree = static_cast<int>(scalar->degree) == field.degree;
      if (!has_same_degree || is_discontinuous != field.is_discontinuous)
        refuse(fmt::format(
            "{} has {} in one field. Give each field a base element of its own and call "
            "mixed_from_dealii, or give each a DoFHandler.",
            element.get_name(), has_same_degree ? "both FE_Q and FE_DGQ" : "several degrees"));
    }
  return fields;
}

template <int dim>
int degree_of(const dealii::Mapping<dim>& mapping) {
  if (const auto* polynomial = dynamic_cast<const dealii::MappingQ<dim>*>(&mapping))
    return polynomial->get_degree();
  if (dynamic_cast<const dealii::MappingCartesian<dim>*>(&mapping)) return 1;
  refuse("the mapping must be MappingCartesian, MappingQ or derived from that.");
}

template <int dim>
std::shared_ptr<const MeshState> borrow_mesh(const dealii::Mapping<dim>& mapping,
                                             const dealii::Triangulation<dim>& triangulation) {
  const int degree = degree_of(mapping);
  const auto forest = std::make_shared<DealiiForest<dim>>(triangulation);
  std::vector<double> nodes;
  mpi::fail_together(forest->comm, [&] {
    const dealii::FE_Q<dim> any_element(1);
    dealii::FEValues<dim> values(mapping, any_element, dealii::QGaussLobatto<dim>(degree + 1),
                                 dealii::update_quadrature_points);
    for (const auto& cell : forest->cells()) {
      values.reinit(cell);
      for (const auto& x : values.get_quadrature_points())
        for (int d = 0; d < dim; ++d) nodes.push_back(x[d]);
    }
  });
  return std::make_shared<MeshState>(forest, degree, std::move(nodes));
}

/// Collective. The node counts of a space in which each cell has nodes of its own.
Nodes discontinuous_nodes(const Forest& forest, int degree) {
  Nodes nodes;
  nodes.n_owned = forest.keys.size() * power(degree + 1, forest.dimension);
  nodes.first_owned = sum_of_lower_ranks(forest.comm, nodes.n_owned);
  return nodes;
}

/// The user's index of each DoF of a field that we own. Both numberings give a node to the same
/// rank.
template <int dim>
std::vector<GlobalIndex> match_dofs(const dealii::DoFHandler<dim>& dof_handler,
                                    const UserField& field, const DealiiForest<dim>& forest,
                                    const Nodes& nodes) {
  const auto& element = dof_handler.get_fe();
  const std::size_t n = field.n_components;
  std::vector<unsigned int> shapes;  // As [lexicographic node][component].
  for (const auto i :
       scalar_element(element, field.first_component)->get_poly_space_numbering_inverse())
    for (std::size_t c = 0; c < n; ++c)
      shapes.push_back(element.component_to_system_index(field.first_component + c, i));

  std::vector<GlobalIndex> user_indices(nodes.n_owned * n);
  std::vector<DealiiIndex> indices(element.n_dofs_per_cell());
  std::size_t place = 0;
  for (const auto& cell : forest.cells()) {
    with_dofs(cell, dof_handler)->get_dof_indices(indices);
    for (std::size_t first = 0; first < shapes.size(); first += n, ++place) {
      const std::size_t node = field.is_discontinuous ? place : nodes.cell_nodes.entries[place];
      for (std::size_t c = 0; node < nodes.n_owned && c < n; ++c)
        user_indices[node * n + c] = indices[shapes[first + c]];
    }
  }
  return user_indices;
}

std::vector<ConstraintTerm> terms_of(const dealii::AffineConstraints<double>& constraints,
                                     GlobalIndex n_dofs) {
  std::vector<ConstraintTerm> terms;
  for (const auto& line : constraints.get_lines()) {
    const auto dof = static_cast<GlobalIndex>(line.index);
    terms.push_back({dof, ConstraintTerm::no_master, line.inhomogeneity});
    for (const auto& [master, weight] : line.entries)
      if (weight != 0) terms.push_back({dof, static_cast<GlobalIndex>(master), weight});
  }
  for (const ConstraintTerm& term : terms)
    if (std::max(term.dof, term.master) >= n_dofs)
      refuse(fmt::format("the constraints name DoF {}, and there are only {}.",
                         std::max(term.dof, term.master), n_dofs));
  return terms;
}

/// A DoF in our numbering.
struct FieldDof {
  GlobalIndex field;
  GlobalIndex index;
};

/// Collective. Takes `terms` from the user's numbering to ours, and sorts them by field. `ours` has
/// an entry for each of the `owned` DoFs.
std::vector<std::vector<ConstraintTerm>> translate(MPI_Comm comm, const dealii::IndexSet& owned,
                                                   const std::vector<FieldDof>& ours,
                                                   const std::vector<ConstraintTerm>& terms,
                                                   const std::vector<UserField>& fields) {
  std::vector<DealiiIndex> wanted;
  wanted.reserve(terms.size());
  for (const ConstraintTerm& term : terms)
    wanted.push_back(term.master == ConstraintTerm::no_master ? term.dof : term.master);
  sort_unique(wanted);
  dealii::IndexSet wanted_set(owned.size());
  wanted_set.add_indices(wanted.begin(), wanted.end());
  const auto owners = dealii::Utilities::MPI::compute_index_owner(owned, wanted_set,
                                                                  private_communicator(comm).comm);

  const auto answers = ask<FieldDof>(
      comm, wanted, [&](DealiiIndex index) { return owners[position_of(index, wanted)]; },
      [&](DealiiIndex index, auto& answer) {
        answer.push_back(ours[owned.index_within_set(index)]);
      });
  const auto look_up = [&](DealiiIndex index) { return *answers[position_of(index, wanted)]; };
  std::vector<std::vector<ConstraintTerm>> by_field(fields.size());
  mpi::fail_together(comm, [&] {
    for (const ConstraintTerm& term : terms) {
      const FieldDof dof = look_up(term.dof);
      const FieldDof master = term.master == ConstraintTerm::no_master
                                  ? FieldDof{dof.field, ConstraintTerm::no_master}
                                  : look_up(term.master);
      if (master.field != dof.field)
        refuse(fmt::format(
            "the constraints tie DoF {} of field {} to DoF {} of field {}. Each must stay within "
            "one field.",
            term.dof, dof.field, term.master, master.field));
      if (fields[dof.field].is_discontinuous)
        refuse(fmt::format(
            "the constraints name DoF {}, which belongs to FE_DGQ, and a discontinuous space has "
            "no constraints. Leave it free: terms on faces impose boundary values, and join the "
            "sides given to add_periodicity.",
            term.dof));
      by_field[dof.field].push_back({dof.index, master.index, term.value});
    }
  });
  return by_field;
}

/// The spaces of `fields_of`, on one mesh.
template <int dim>
std::vector<FunctionSpace<dim>> borrow_spaces(const dealii::Mapping<dim>& mapping,
                                              const dealii::DoFHandler<dim>& dof_handler,
                                              const dealii::AffineConstraints<double>& constraints,
                                              bool is_mixed) {
  if (dof_handler.get_fe_collection().size() == 0) refuse("call distribute_dofs first.");
  MPI_Comm comm = detail::communicator_of(dof_handler.get_triangulation());
  std::vector<UserField> fields;
  std::vector<ConstraintTerm> terms;
  mpi::fail_together(comm, [&] {
    check_triangulation(dof_handler.get_triangulation());
    fields = fields_of(dof_handler, is_mixed);
    terms = terms_of(constraints, dof_handler.n_dofs());
  });

  const auto mesh = borrow_mesh(mapping, dof_handler.get_triangulation());
  const auto& forest = static_cast<const DealiiForest<dim>&>(mesh->forest());
  std::vector<Nodes> nodes;
  std::size_t n_owned = 0;
  for (const UserField& field : fields) {
    check_element(*mesh, field.degree, field.n_components);
    nodes.push_back(field.is_discontinuous ? discontinuous_nodes(forest, field.degree)
                                           : forest.number_nodes(field.degree));
    n_owned += nodes.back().n_owned * field.n_components;
  }

  const dealii::IndexSet& owned = dof_handler.locally_owned_dofs();
  std::vector<std::vector<GlobalIndex>> user_indices(fields.size());
  std::vector<FieldDof> ours(n_owned);
  mpi::fail_together(comm, [&] {
    if (n_owned != dof_handler.n_locally_owned_dofs())
      refuse("the DoFs do not fit the triangulation. Call distribute_dofs again.");
    for (std::size_t i = 0; i < fields.size(); ++i) {
      user_indices[i] = match_dofs(dof_handler, fields[i], forest, nodes[i]);
      GlobalIndex next = nodes[i].first_owned * fields[i].n_components;
      for (const GlobalIndex index : user_indices[i])
        ours[owned.index_within_set(index)] = {static_cast<GlobalIndex>(i), next++};
    }
  });
  const auto terms_by_field = translate(comm, owned, ours, terms, fields);

  std::vector<FunctionSpace<dim>> spaces;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const UserField& field = fields[i];
    auto space = std::make_shared<SpaceArrays>(
        field.is_discontinuous ? build_discontinuous_space(*mesh, field.degree, field.n_components)
                               : constrain_as_given(*mesh, field.degree, field.n_components,
                                                    std::move(nodes[i]), terms_by_field[i]));
    space->is_from_dealii = true;
    space->user_indices = std::move(user_indices[i]);
    spaces.emplace_back(Mesh<dim>(mesh), space);
  }
  return spaces;
}

}  // namespace
}  // namespace detail

template <int dim>
FunctionSpace<dim> from_dealii(const dealii::Mapping<dim>& mapping,
                               const dealii::DoFHandler<dim>& dof_handler,
                               const dealii::AffineConstraints<double>& constraints) {
  return detail::borrow_spaces(mapping, dof_handler, constraints, /*is_mixed=*/false).front();
}

template <int dim>
MixedSpace<dim> mixed_from_dealii(const dealii::Mapping<dim>& mapping,
                                  const dealii::DoFHandler<dim>& dof_handler,
                                  const dealii::AffineConstraints<double>& constraints) {
  return MixedSpace<dim>(
      detail::borrow_spaces(mapping, dof_handler, constraints, /*is_mixed=*/true));
}

template <int dim>
const std::vector<GlobalIndex>& dealii_indices(const FunctionSpace<dim>& space) {
  if (!space.arrays()->is_from_dealii)
    throw UsageError("dealii_indices needs a space that from_dealii has made.");
  return space.arrays()->user_indices;
}

template FunctionSpace<2> from_dealii(const dealii::Mapping<2>&, const dealii::DoFHandler<2>&,
                                      const dealii::AffineConstraints<double>&);
template FunctionSpace<3> from_dealii(const dealii::Mapping<3>&, const dealii::DoFHandler<3>&,
                                      const dealii::AffineConstraints<double>&);
template MixedSpace<2> mixed_from_dealii(const dealii::Mapping<2>&, const dealii::DoFHandler<2>&,
                                         const dealii::AffineConstraints<double>&);
template MixedSpace<3> mixed_from_dealii(const dealii::Mapping<3>&, const dealii::DoFHandler<3>&,
                                         const dealii::AffineConstraints<double>&);
template const std::vector<GlobalIndex>& dealii_indices(const FunctionSpace<2>&);
template const std::vector<GlobalIndex>& dealii_indices(const FunctionSpace<3>&);

}  // namespace sumac
