// The deal.II half of the program. It has no kernels, so it never meets sumac's Kokkos.

#include "space.h"

#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>

#include <sumac/dealii.h>

sumac::FunctionSpace<3> make_space() {
  dealii::parallel::distributed::Triangulation<3> triangulation(MPI_COMM_WORLD);
  dealii::GridGenerator::hyper_cube(triangulation);
  triangulation.refine_global(2);

  dealii::DoFHandler<3> dof_handler(triangulation);
  dof_handler.distribute_dofs(dealii::FE_Q<3>(3));

  const auto relevant = dealii::DoFTools::extract_locally_relevant_dofs(dof_handler);
#if DEAL_II_VERSION_GTE(9, 6, 0)
  dealii::AffineConstraints<double> constraints(dof_handler.locally_owned_dofs(), relevant);
#else
  dealii::AffineConstraints<double> constraints(relevant);
#endif
  dealii::DoFTools::make_hanging_node_constraints(dof_handler, constraints);
  dealii::DoFTools::make_zero_boundary_constraints(dof_handler, constraints);
  constraints.close();

  return sumac::from_dealii(dealii::MappingQ<3>(1), dof_handler, constraints);
}
