// A program of its own, with deal.II and without Kokkos, that starts MPI as deal.II's users do.

// GoogleMock must come before deal.II defines the macro Assert.
#include "support/host_checks.h"

#include <deal.II/distributed/shared_tria.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_dgp.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/fe/mapping_fe.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_tools.h>

#include "mesh/dealii_versions.h"
#include "sumac/dealii.h"
#include "sumac/space/detail/coarsening.h"
#include "support/wildcard_receive.h"

namespace sumac::testing {
namespace {

using Constraints = dealii::AffineConstraints<double>;

/// A curved shell with hanging nodes, as a user would set it up. Boundary 0 is the inner one.
template <int dim>
struct Shell {
  Shell(dealii::Triangulation<dim>& triangulation, const dealii::FiniteElement<dim>& element)
      : dof_handler(triangulation) {
    dealii::GridGenerator::hyper_shell(triangulation, {}, 1, 2, 6, true);
    for (int round = 0; round < 2; ++round) {
      for (const auto& cell : triangulation.active_cell_iterators())
        if (!cell->is_artificial() && cell->center()[0] > 0.5 + 0.4 * round)
          cell->set_refine_flag();
      triangulation.execute_coarsening_and_refinement();
    }
    dof_handler.distribute_dofs(element);
    dealii::DoFRenumbering::component_wise(dof_handler);
    detail::reserve_rows(constraints, dof_handler.locally_owned_dofs(),
                         dealii::DoFTools::extract_locally_relevant_dofs(dof_handler));
    dealii::DoFTools::make_hanging_node_constraints(dof_handler, constraints);
  }

  void prescribe_inside(double value) {
    for (const auto dof : dealii::DoFTools::extract_boundary_dofs(dof_handler, {}, {0}))
      if (!constraints.is_constrained(dof)) {
        constraints.add_line(dof);
        constraints.set_inhomogeneity(dof, value);
      }
  }

  /// Ties the last DoF, which is free, to a Dirichlet or free one that another rank may own.
  void tie_last_dof() {
    const auto last = dof_handler.n_dofs() - 1;
    if (!dof_handler.locally_owned_dofs().is_element(last)) return;
    constraints.add_line(last);
    constraints.add_entry(last, 1, 0.5);
    constraints.set_inhomogeneity(last, 3);
  }

  FunctionSpace<dim> space() const { return from_dealii(mapping, dof_handler, constraints); }

  dealii::MappingQ<dim> mapping{2};
  dealii::DoFHandler<dim> dof_handler;
  Constraints constraints;
};

/// Fills the free entries of a vector in the user's numbering, lets sumac fill in the rest, and
/// checks the result against the user's constraints and against FEValues. `space` has the user's
/// components from `first` on.
template <int dim>
void expect_same_field(const Shell<dim>& shell, const FunctionSpace<dim>& space, int first) {
  const detail::SpaceArrays& arrays = *space.arrays();
  const auto& indices = dealii_indices(space);
  std::vector<double> local;
  for (std::size_t i = 0; i < indices.size(); ++i)
    local.push_back(arrays.is_dirichlet[i] ? arrays.dirichlet_values[i] : std::sin(indices[i]));
  local = to_local_values(arrays, local);

  dealii::Vector<double> u(shell.dof_handler.n_dofs());
  for (std::size_t i = 0; i < indices.size(); ++i) u[indices[i]] = local[i];
  mpi::sum(space.communicator(), u.data(), u.size());
  for (const GlobalIndex dof : indices) {
    EXPECT_TRUE(shell.dof_handler.locally_owned_dofs().is_element(dof));
    double expected = std::sin(dof);
    if (shell.constraints.is_constrained(dof)) {
      expected = shell.constraints.get_inhomogeneity(dof);
      for (const auto& [master, weight] : *shell.constraints.get_constraint_entries(dof))
        expected += weight * u[master];
    }
    EXPECT_NEAR(u[dof], expected, 1e-13);
  }

  dealii::FEValues<dim> values(shell.mapping, shell.dof_handler.get_fe(),
                               dealii::QGauss<dim>(space.degree() + 2),
                               dealii::update_gradients | dealii::update_JxW_values);
  std::vector gradients(values.n_quadrature_points,
                        std::vector<dealii::Tensor<1, dim>>(values.get_fe().n_components()));
  double energy = 0;
  for (const auto& cell : shell.dof_handler.active_cell_iterators()) {
    if (!cell->is_locally_owned()) continue;
    values.reinit(cell);
    values.get_function_gradients(u, gradients);
    for (const auto q : values.quadrature_point_indices())
      for (int c = first; c < first + space.n_components(); ++c)
        energy += gradients[q][c].norm_square() * values.JxW(q);
  }
  energy = mpi::sum(space.communicator(), energy);
  EXPECT_NEAR(std::pow(integrate(arrays, local).h1_seminorm, 2), energy, 1e-11 * energy);
}

template <int dim>
void expect_same_function(const Shell<dim>& shell) {
  const auto space = shell.space();
  EXPECT_EQ(space.n_dofs(), shell.dof_handler.n_dofs());
  expect_same_field(shell, space, 0);
}

TEST(FromDealii, MakesAFieldOfEachBaseElement) {
  dealii::parallel::distributed::Triangulation<3> triangulation(MPI_COMM_WORLD);
  Shell<3> shell(triangulation, dealii::FESystem<3>(dealii::FE_Q<3>(1), 1, dealii::FE_Q<3>(3), 2,
                                                    dealii::FE_Q<3>(1), 1));
  shell.prescribe_inside(2);
  shell.constraints.close();
  const auto space = mixed_from_dealii(shell.mapping, shell.dof_handler, shell.constraints);
  ASSERT_EQ(space.n_fields(), 3);
  EXPECT_EQ(space.n_dofs(), shell.dof_handler.n_dofs());
  for (int i = 0, first = 0; i < 3; first += space.field(i++).n_components())
    expect_same_field(shell, space.field(i), first);
}

TEST(FromDealii, TakesAVectorFieldWithOpenConstraintsOnP4est) {
  dealii::parallel::distributed::Triangulation<3> triangulation(MPI_COMM_WORLD);
  Shell<3> shell(triangulation, dealii::FESystem<3>(dealii::FE_Q<3>(3), 2));
  shell.prescribe_inside(2);
  shell.tie_last_dof();
  expect_same_function(shell);
}

TEST(FromDealii, TakesAScalarFieldWithClosedConstraintsInSerial) {
  dealii::Triangulation<2> triangulation;
  Shell<2> shell(triangulation, dealii::FE_Q<2>(4));
  shell.prescribe_inside(-1);
  shell.tie_last_dof();
  shell.constraints.close();
  expect_same_function(shell);
}

TEST(FromDealii, JoinsCellsInEachOfTheEightFaceOrientations) {
  const auto cubic = [](const Point<3>& x) {
    return x[0] * x[1] * x[1] + x[1] * std::pow(x[2], 3);
  };
  for (int bits = 0; bits < 16; ++bits) {
    dealii::Triangulation<3> triangulation;
    dealii::GridGenerator::non_standard_orientation_mesh(
        triangulation, (bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0);
    dealii::DoFHandler<3> dof_handler(triangulation);
    dof_handler.distribute_dofs(dealii::FE_Q<3>(3));
    const auto space = from_dealii(dealii::MappingQ<3>(1), dof_handler, Constraints());
    const auto x = detail::owned_node_coordinates(*space.arrays());
    std::vector<double> u;
    for (std::size_t i = 0; i < x.size(); i += 3) u.push_back(cubic({x[i], x[i + 1], x[i + 2]}));
    EXPECT_EQ(space.n_dofs(), 7 * 4 * 4);
    // The integral of y^4 + (2 x y + z^3)^2 + 9 y^2 z^4 over [0, 2] x [0, 1] x [0, 1].
    EXPECT_NEAR(std::pow(integrate(*space.arrays(), u).h1_seminorm, 2),
                2. / 5 + 32. / 9 + 1 + 2. / 7 + 6. / 5, 1e-12)
        << bits;
  }
}

TEST(FromDealii, TurnsIdsIntoGroups) {
  dealii::parallel::distributed::Triangulation<2> triangulation(MPI_COMM_WORLD);
  Shell<2> shell(triangulation, dealii::FE_Q<2>(2));
  shell.prescribe_inside(0);
  const auto space = shell.space();
  EXPECT_THAT(space.mesh().boundary_names(), ::testing::ElementsAre("0", "1"));
  EXPECT_EQ(space.mesh().material_tag("0"), 0);
  EXPECT_EQ(owned_dirichlet_dofs(*space.arrays(), {"0"}), owned_dirichlet_dofs(*space.arrays()));
  EXPECT_THAT(owned_dirichlet_dofs(*space.arrays(), {"1"}), ::testing::IsEmpty());
}

TEST(FromDealii, CoarsensTheDegreeUnlessAConstraintIsTheUsersOwn) {
  dealii::parallel::distributed::Triangulation<3> triangulation(MPI_COMM_WORLD);
  Shell<3> shell(triangulation, dealii::FE_Q<3>(3));
  shell.prescribe_inside(1);
  const Constraints open(shell.constraints);
  shell.constraints.close();
  const auto quadratic = detail::coarsen_degree(shell.space(), 2);
  ASSERT_TRUE(quadratic);
  const auto linear = detail::coarsen_degree(quadratic->space, 1);
  ASSERT_TRUE(linear);
  EXPECT_EQ(n_free_dofs(linear->space),
            n_free_dofs(FunctionSpace<3>(linear->space.mesh(), 1, dirichlet({"0"}))));
  EXPECT_FALSE(detail::coarsen_mesh(linear->space));

  shell.constraints.copy_from(open);
  shell.tie_last_dof();
  EXPECT_FALSE(detail::coarsen_degree(shell.space(), 1));
}

TEST(FromDealii, OutlivesItsTriangulationAndSaysWhenThatIsNeeded) {
  auto triangulation = std::make_unique<dealii::Triangulation<2>>();
  const auto space = Shell<2>(*triangulation, dealii::FE_Q<2>(2)).space();
  const auto coarsen = [&] { detail::coarsen_degree(space, 1); };
  triangulation->refine_global();
  EXPECT_THAT(message_of<UsageError>(coarsen), HasSubstr("has changed"));
  triangulation.reset();
  EXPECT_THAT(message_of<UsageError>(coarsen), HasSubstr("is gone"));
  const std::vector<double> ones(space.index_map()->n_local(), 1);
  EXPECT_NEAR(integrate(*space.arrays(), ones).integral[0], 3 * std::acos(-1.0), 0.02);
  auto mesh = space.mesh();
  EXPECT_THAT(message_of<UsageError>([&] { mesh.refine(); }), HasSubstr("came from deal.II"));
}

TEST(FromDealii, RefusesOtherElements) {
  const auto expect_refused = [](const std::string& part, const dealii::FiniteElement<2>& element) {
    dealii::Triangulation<2> triangulation;
    dealii::GridGenerator::hyper_cube(triangulation);
    dealii::DoFHandler<2> dof_handler(triangulation);
    const auto convert = [&] { from_dealii(dealii::MappingQ<2>(1), dof_handler, Constraints()); };
    expect_input_error("distribute_dofs", convert);
    dof_handler.distribute_dofs(element);
    expect_input_error(part, convert);
  };
  expect_refused("Use FE_DGQ", dealii::FE_DGQ<2>(0));
  expect_refused("Use FE_DGQ", dealii::FE_DGP<2>(2));
  expect_refused("Use FE_DGQ", dealii::FE_DGQHermite<2>(3));
  expect_refused("Use FE_DGQ", dealii::FESystem<2>(dealii::FE_DGQLegendre<2>(1), 2));
  expect_refused("Use FE_DGQ", dealii::FE_DGQArbitraryNodes<2>(dealii::QGauss<1>(3)));
  expect_refused("degree is 9", dealii::FE_DGQ<2>(9));
  expect_refused("both FE_Q and FE_DGQ",
                 dealii::FESystem<2>(dealii::FE_Q<2>(1), 1, dealii::FE_DGQ<2>(1), 1));
  expect_refused("mixed_from_dealii",
                 dealii::FESystem<2>(dealii::FE_Q<2>(2), 2, dealii::FE_Q<2>(1), 1));
  expect_refused("default nodes",
                 dealii::FE_Q<2>(dealii::QIterated<1>(dealii::QTrapezoid<1>(), 3)));
  expect_refused("degree is 9", dealii::FE_Q<2>(9));
}

TEST(FromDealii, RefusesFieldsThatCannotBeMixed) {
  dealii::parallel::distributed::Triangulation<2> triangulation(MPI_COMM_WORLD);
  dealii::GridGenerator::subdivided_hyper_cube(triangulation, 2);
  const dealii::MappingQ<2> mapping(1);
  dealii::DoFHandler<2> dof_handler(triangulation);
  Constraints constraints;
  const auto expect_refused = [&](const std::string& part, const dealii::FESystem<2>& element) {
    dof_handler.distribute_dofs(element);
    expect_input_error(part, [&] { mixed_from_dealii(mapping, dof_handler, constraints); });
  };
  const dealii::FE_Q<2> quadratic(2);
  const dealii::FE_Q<2> linear(1);
  expect_refused("call from_dealii", dealii::FESystem<2>(quadratic, 2));
  expect_refused("FE_DGP", dealii::FESystem<2>(quadratic, 2, dealii::FE_DGP<2>(1), 1));
  // The first vertex has the DoFs 0 and 1 of the velocity, and 2 of the pressure.
  constraints.add_line(2);
  constraints.add_entry(2, 0, 1);
  expect_refused("DoF 2 of field 1 to DoF 0 of field 0",
                 dealii::FESystem<2>(quadratic, 2, linear, 1));

  dof_handler.distribute_dofs(linear);
  const auto space_with = [&](const dealii::Mapping<2>& own_mapping) {
    return from_dealii(own_mapping, dof_handler, Constraints());
  };
  const auto space = space_with(mapping);
  EXPECT_THROW(MixedSpace(space, space_with(dealii::MappingQ<2>(2))), UsageError);
  for (const auto& face : triangulation.active_face_iterators())
    if (face->at_boundary()) face->set_boundary_id(1);
  EXPECT_THROW(MixedSpace(space, space_with(mapping)), UsageError);
  triangulation.refine_global();
  dof_handler.distribute_dofs(linear);
  EXPECT_THROW(MixedSpace(space, space_with(mapping)), UsageError);
}

TEST(FromDealii, RefusesConstraintsOnDiscontinuousDofs) {
  dealii::parallel::distributed::Triangulation<2> triangulation(MPI_COMM_WORLD);
  Shell<2> shell(triangulation, dealii::FE_DGQ<2>(2));
  EXPECT_TRUE(shell.space().is_discontinuous());
  shell.tie_last_dof();
  expect_input_error("belongs to FE_DGQ", [&] { shell.space(); });
}

/// Joins the sides with the ids 0 and 1, whose vertices `matrix` carries onto each other.
template <int dim>
void add_periodicity(dealii::Triangulation<dim>& triangulation, int direction,
                     const dealii::FullMatrix<double>& matrix = dealii::FullMatrix<double>()) {
  using Cell = typename dealii::Triangulation<dim>::cell_iterator;
  std::vector<dealii::GridTools::PeriodicFacePair<Cell>> pairs;
  dealii::GridTools::collect_periodic_faces(triangulation, 0, 1, direction, pairs, {}, matrix);
  triangulation.add_periodicity(pairs);
}

/// Expects a continuous space to work, and both ways to a discontinuous one to be refused.
template <int dim>
void expect_only_continuous(const std::string& part,
                            const dealii::Triangulation<dim>& triangulation) {
  const dealii::MappingQ<dim> mapping(1);
  dealii::DoFHandler<dim> dof_handler(triangulation);
  dof_handler.distribute_dofs(dealii::FE_Q<dim>(1));
  Constraints constraints;
  dealii::DoFTools::make_hanging_node_constraints(dof_handler, constraints);
  const auto mesh = from_dealii(mapping, dof_handler, constraints).mesh();
  expect_input_error(part, [&] { discontinuous_space(mesh, 1); });
  dof_handler.distribute_dofs(dealii::FE_DGQ<dim>(1));
  expect_input_error(part, [&] { from_dealii(mapping, dof_handler, Constraints()); });
}

TEST(FromDealii, RefusesDiscontinuousSpacesOnPeriodicSidesThatDoNotFit) {
  dealii::parallel::distributed::Triangulation<2> slanted(MPI_COMM_WORLD);
  dealii::GridGenerator::subdivided_hyper_cube(slanted, 2, 0, 1, /*colorize=*/true);
  dealii::GridTools::transform(
      [](const dealii::Point<2>& x) { return dealii::Point<2>(x[0] * (1 + x[1]), x[1]); }, slanted);
  add_periodicity(slanted, 0);
  expect_only_continuous("translation", slanted);

  // The ends of this channel are translates, but are joined with a quarter turn.
  dealii::Triangulation<3> twisted;
  dealii::GridGenerator::hyper_cube(twisted, -1, 1, /*colorize=*/true);
  const std::array<double, 9> quarter_turn{1, 0, 0, 0, 0, -1, 0, 1, 0};
  add_periodicity(twisted, 0, dealii::FullMatrix<double>(3, 3, quarter_turn.data()));
  expect_only_continuous("translation", twisted);

  dealii::Triangulation<2> graded;
  dealii::GridGenerator::subdivided_hyper_cube(graded, 4, 0, 1, /*colorize=*/true);
  for (int level = 0; level < 2; ++level) {
    graded.begin_active(level)->set_refine_flag();
    graded.execute_coarsening_and_refinement();
  }
  add_periodicity(graded, 0);
  expect_only_continuous("before refining", graded);
}

TEST(FromDealii, RefusesOtherTriangulationsAndMappings) {
  dealii::parallel::shared::Triangulation<2> shared(
      MPI_COMM_WORLD, {}, false, dealii::parallel::shared::Triangulation<2>::partition_zorder);
  expect_input_error("serial or", [&] { Shell<2>(shared, dealii::FE_Q<2>(1)).space(); });

  dealii::Triangulation<2> triangulation;
  const Shell<2> shell(triangulation, dealii::FE_Q<2>(1));
  expect_input_error("mapping", [&] {
    from_dealii(dealii::MappingFE<2>(dealii::FE_Q<2>(1)), shell.dof_handler, shell.constraints);
  });
  EXPECT_THROW(dealii_indices(FunctionSpace<2>(Mesh<2>::cube(), 1)), UsageError);
}

// For a continuous element deal.II numbers the nodes, and sends on the triangulation's
// communicator.
TEST(FromDealii, SendsNothingOfItsOwnOnTheUsersCommunicator) {
  dealii::parallel::distributed::Triangulation<2> triangulation(MPI_COMM_WORLD);
  Shell<2> shell(triangulation, dealii::FE_DGQ<2>(1));
  WildcardReceive receive(MPI_COMM_WORLD);
  shell.space();
  EXPECT_TRUE(receive.ends_empty());
}

TEST(FromDealii, RefusesConstraintsThatAreIncompleteOrCircular) {
  dealii::parallel::distributed::Triangulation<2> triangulation(MPI_COMM_WORLD);
  Shell<2> shell(triangulation, dealii::FE_Q<2>(2));
  expect_input_error("hanging node",
                     [&] { from_dealii(shell.mapping, shell.dof_handler, Constraints()); });
  shell.tie_last_dof();
  if (shell.dof_handler.locally_owned_dofs().is_element(1)) {
    shell.constraints.add_line(1);
    shell.constraints.add_entry(1, shell.dof_handler.n_dofs() - 1, 1);
  }
  expect_input_error("cycle", [&] { shell.space(); });
}

}  // namespace
}  // namespace sumac::testing

int main(int argc, char** argv) {
  const dealii::Utilities::MPI::MPI_InitFinalize mpi(argc, argv, 1);
  testing::InitGoogleMock(&argc, argv);
  return static_cast<int>(sumac::mpi::max(MPI_COMM_WORLD, RUN_ALL_TESTS()));
}
