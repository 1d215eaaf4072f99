#include "mesh/dealii_versions.h"

#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>

#include "sumac/dealii.h"
#include "support/reference.h"

sumac::FunctionSpace<2> sumac::testing::hanging_space_from_dealii() {
  using namespace dealii;
  parallel::distributed::Triangulation<2> triangulation(MPI_COMM_WORLD);
  GridGenerator::subdivided_hyper_cube(triangulation, 2);
  triangulation.begin_active()->set_refine_flag();
  triangulation.execute_coarsening_and_refinement();
  const FESystem<2> element(FE_Q<2>(2), 2);
  DoFHandler<2> dof_handler(triangulation);
  dof_handler.distribute_dofs(element);

  AffineConstraints<double> constraints;
  detail::reserve_rows(constraints, dof_handler.locally_owned_dofs(),
                       DoFTools::extract_locally_relevant_dofs(dof_handler));
  DoFTools::make_hanging_node_constraints(dof_handler, constraints);
  for (int component = 0; component < 2; ++component) {
    const auto mask = element.component_mask(FEValuesExtractors::Scalar(component));
    for (const auto dof : DoFTools::extract_boundary_dofs(dof_handler, mask)) {
      constraints.add_line(dof);
      constraints.set_inhomogeneity(dof, 1 + 2 * component);
    }
  }
  for (const auto& cell : dof_handler.active_cell_iterators())
    if (cell->is_locally_owned() && cell->center().norm() > 1) {
      constraints.add_line(cell->dof_index(1));
      constraints.add_entry(cell->dof_index(1), cell->dof_index(0), 1);
      constraints.set_inhomogeneity(cell->dof_index(1), 2);
    }
  constraints.close();
  return from_dealii(MappingQ<2>(1), dof_handler, constraints);
}

void sumac::testing::with_cube_from_dealii(const std::function<void(const FunctionSpace<3>&)>& use,
                                           int mapping_degree) {
  using namespace dealii;
  parallel::distributed::Triangulation<3> triangulation(MPI_COMM_WORLD);
  GridGenerator::subdivided_hyper_cube(triangulation, 3);
  triangulation.begin_active()->set_refine_flag();
  triangulation.execute_coarsening_and_refinement();
  DoFHandler<3> dof_handler(triangulation);
  dof_handler.distribute_dofs(FE_Q<3>(4));

  AffineConstraints<double> constraints;
  detail::reserve_rows(constraints, dof_handler.locally_owned_dofs(),
                       DoFTools::extract_locally_relevant_dofs(dof_handler));
  DoFTools::make_hanging_node_constraints(dof_handler, constraints);
  DoFTools::make_zero_boundary_constraints(dof_handler, constraints);
  use(from_dealii(MappingQ<3>(mapping_degree), dof_handler, constraints));
}
