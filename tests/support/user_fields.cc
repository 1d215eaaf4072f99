#include "mesh/dealii_versions.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>

#include "base/exchange.h"
#include "sumac/base/mpi.h"
#include "sumac/dealii.h"
#include "support/copy_shapes.h"
#include "support/coupled_reference.h"

namespace sumac::testing {
namespace {

using UserIndex = dealii::types::global_dof_index;

/// A DoFHandler with its constraints.
struct UserDofs {
  UserDofs(const dealii::Triangulation<2>& triangulation, const dealii::FiniteElement<2>& element)
      : handler(triangulation) {
    handler.distribute_dofs(element);
    dealii::DoFRenumbering::component_wise(handler);
    dealii::DoFTools::make_hanging_node_constraints(handler, constraints);
  }

  /// The velocity has the first two components.
  void fix_velocity() {
    const auto mask = handler.get_fe().component_mask(dealii::FEValuesExtractors::Vector(0));
    dealii::DoFTools::make_zero_boundary_constraints(handler, 0, constraints, mask);
  }

  /// The pressure is the last component. The three vertices lie on the outer circle.
  void constrain_pressure() {
    constraints.add_line(pressure_at({1, 0}));
    const UserIndex dependent = pressure_at({0, 1});
    constraints.add_line(dependent);
    constraints.add_entry(dependent, pressure_at({0, -1}), 0.5);
  }

  UserIndex pressure_at(const dealii::Point<2>& x) const {
    const unsigned int last = handler.get_fe().n_dofs_per_vertex() - 1;
    double found = 0;
    for (const auto& cell : handler.active_cell_iterators())
      for (const auto v : cell->vertex_indices())
        if (cell->is_locally_owned() && cell->vertex(v).distance(x) < 1e-10)
          found = cell->vertex_dof_index(v, last);
    return mpi::max(detail::communicator_of(handler.get_triangulation()), found);
  }

  /// The shape tables of the field whose components start at `first`.
  ShapeTables<2> shape_tables(const dealii::Mapping<2>& mapping, const FunctionSpace<2>& field,
                              int first) const {
    MPI_Comm comm = field.communicator();
    const auto user_indices = detail::gather_all(comm, dealii_indices(field));
    std::map<UserIndex, GlobalIndex> ours;
    for (const GlobalIndex index : user_indices) ours.emplace(index, ours.size());

    ShapeTables<2> tables;
    std::vector<std::uint8_t> is_constrained;
    for (const GlobalIndex index : dealii_indices(field))
      is_constrained.push_back(constraints.is_constrained(index));
    tables.is_constrained = detail::gather_all(comm, is_constrained);

    const dealii::FE_Q<2> scalar(field.degree());
    dealii::FEValues<2> values(mapping, scalar, dealii::QGauss<2>(3), flags_of_shape_tables);
    std::vector<UserIndex> indices(handler.get_fe().n_dofs_per_cell());
    for (const auto& cell : handler.active_cell_iterators()) {
      if (!cell->is_locally_owned()) continue;
      values.reinit(dealii::Triangulation<2>::cell_iterator(cell));
      cell->get_dof_indices(indices);
      ShapeTable<2>& table = tables.cells.emplace_back(copy_shapes(values));
      for (const auto shape : values.dof_indices())
        for (int c = first; c < first + field.n_components(); ++c) {
          const UserIndex dof = indices[handler.get_fe().component_to_system_index(c, shape)];
          auto& masters = table.masters.emplace_back();
          const auto* entries = constraints.get_constraint_entries(dof);
          if (!entries || entries->empty()) {
            masters.emplace_back(ours.at(dof), 1);
            continue;
          }
          for (const auto& [master, weight] : *entries)
            masters.emplace_back(ours.at(master), weight);
        }
    }
    return tables;
  }

  dealii::DoFHandler<2> handler;
  /// The constraints are not closed, so hanging nodes keep their Dirichlet masters. They form no
  /// chains.
  dealii::AffineConstraints<double> constraints;
};

}  // namespace

void with_flow_from_dealii(UserFields fields, bool is_distributed,
                           const std::function<void(const CoupledReference<2>&)>& use) {
  using namespace dealii;
  const std::unique_ptr<Triangulation<2>> triangulation =
      is_distributed ? std::make_unique<parallel::distributed::Triangulation<2>>(MPI_COMM_WORLD)
                     : std::make_unique<Triangulation<2>>();
  GridGenerator::hyper_shell(*triangulation, {}, 0.5, 1, 8, /*colorize=*/true);
  triangulation->refine_global();
  for (const auto& cell : triangulation->active_cell_iterators())
    if (cell->is_locally_owned() && cell->center()[0] > 0.3) cell->set_refine_flag();
  triangulation->execute_coarsening_and_refinement();
  const MappingQ<2> mapping(2);
  const FESystem<2> velocity(FE_Q<2>(2), 2);
  const FE_Q<2> pressure(1);

  if (fields == UserFields::two_dof_handlers) {
    UserDofs u(*triangulation, velocity);
    UserDofs p(*triangulation, pressure);
    u.fix_velocity();
    p.constrain_pressure();
    const MixedSpace space(from_dealii(mapping, u.handler, u.constraints),
                           from_dealii(mapping, p.handler, p.constraints));
    return use(
        {space,
         {u.shape_tables(mapping, space.field(0), 0), p.shape_tables(mapping, space.field(1), 0)}});
  }
  UserDofs both(*triangulation, fields == UserFields::nested_system
                                    ? FESystem<2>(velocity, 1, pressure, 1)
                                    : FESystem<2>(FE_Q<2>(2), 2, pressure, 1));
  both.fix_velocity();
  both.constrain_pressure();
  const MixedSpace<2> space = mixed_from_dealii(mapping, both.handler, both.constraints);
  use({space,
       {both.shape_tables(mapping, space.field(0), 0),
        both.shape_tables(mapping, space.field(1), 2)}});
}

}  // namespace sumac::testing
