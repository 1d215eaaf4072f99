#include "support/user_discontinuous.h"

#include "support/face_regions.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/mapping_q_cache.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/grid_tools.h>

#include "base/exchange.h"
#include "mesh/dealii_forest.h"
#include "sumac/dealii.h"

namespace sumac::testing {
namespace {

/// What a deal.II program sets up, on a box from the origin to `upper`.
template <int dim>
class UserProgram {
 public:
  UserProgram(const dealii::Triangulation<dim>& coarse, const dealii::Point<dim>& upper,
              bool is_distributed)
      : upper_(upper),
        triangulation_(is_distributed
                           ? std::make_unique<dealii::parallel::distributed::Triangulation<dim>>(
                                 MPI_COMM_WORLD)
                           : std::make_unique<dealii::Triangulation<dim>>()) {
    triangulation_->copy_triangulation(coarse);
  }

  void make_periodic(int d) {
    const unsigned int id = 2 * d + 1;
    for (const auto& face : triangulation_->active_face_iterators())
      for (const int side : {0, 1})
        if (std::abs(face->center()[d] - side * upper_[d]) < 1e-10)
          face->set_boundary_id(id + side);
    std::vector<
        dealii::GridTools::PeriodicFacePair<typename dealii::Triangulation<dim>::cell_iterator>>
        pairs;
    dealii::GridTools::collect_periodic_faces(*triangulation_, id, id + 1, d, pairs);
    triangulation_->add_periodicity(pairs);
    periods_.emplace_back()[d] = upper_[d];
  }

  template <class Predicate>
  void refine_where(const Predicate& is_selected) {
    for (const auto& cell : triangulation_->active_cell_iterators())
      if (cell->is_locally_owned() && is_selected(cell->center())) cell->set_refine_flag();
    triangulation_->execute_coarsening_and_refinement();
  }

  FaceReference<dim> reference(const dealii::FiniteElement<dim>& element, int n_points_1d,
                               bool is_curved = true) {
    for (const auto& cell : triangulation_->active_cell_iterators())
      cell->set_material_id(cell->center()[0] < 0.4 ? 1 : 2);
    dealii::MappingQCache<dim> mapping(2);
    mapping.initialize(
        dealii::MappingQ<dim>(1), *triangulation_,
        [&](const auto& /*cell*/, const dealii::Point<dim>& x) { return is_curved ? bent(x) : x; },
        /*function_describes_relative_displacement=*/false);
    dealii::DoFHandler<dim> handler(*triangulation_);
    handler.distribute_dofs(element);
    dealii::DoFRenumbering::component_wise(handler);
    dealii::AffineConstraints<double> constraints;
    dealii::DoFTools::make_hanging_node_constraints(handler, constraints);
    dealii::DoFTools::make_zero_boundary_constraints(handler, constraints);
    constraints.close();

    std::vector<FunctionSpace<dim>> fields;
    if (element.n_base_elements() == 1) {
      fields.push_back(from_dealii(mapping, handler, constraints));
    } else {
      const auto mixed = mixed_from_dealii(mapping, handler, constraints);
      for (int i = 0; i < mixed.n_fields(); ++i) fields.push_back(mixed.field(i));
    }

    std::vector<RegionField<dim>> region_fields;
    std::vector<std::uint8_t> is_constrained;
    int first_component = 0;
    for (const FunctionSpace<dim>& field : fields) {
      region_fields.push_back(region_field(handler, constraints, field, first_component));
      first_component += field.n_components();
      std::vector<std::uint8_t> owned;
      for (const GlobalIndex dof : dealii_indices(field))
        owned.push_back(constraints.is_constrained(dof));
      for (const auto flag : detail::gather_all(field.communicator(), owned))
        is_constrained.push_back(flag);
    }
    const FaceNeighbors<dim> neighbors(*triangulation_, periods_);
    RegionCopier<dim> copier(mapping, std::move(region_fields), dealii::QGauss<1>(n_points_1d));
    std::vector<Region<dim>> regions;
    for (const auto& cell : triangulation_->active_cell_iterators())
      if (cell->is_locally_owned()) copier.append(cell, neighbors, regions);
    return {std::move(fields), std::move(regions), std::move(is_constrained)};
  }

 private:
  using UserDof = dealii::types::global_dof_index;

  /// A quadratic map, so that hanging faces fit. It keeps the periods of the box.
  dealii::Point<dim> bent(const dealii::Point<dim>& x) const {
    const auto bubble = [&](int d) { return x[d] * (1 - x[d] / upper_[d]); };
    dealii::Point<dim> moved = x;
    for (int d = 0; d < dim; ++d)
      moved[d] += (0.3 - 0.1 * d) * bubble((d + 1) % dim) * (1 + bubble(d));
    return moved;
  }

  static RegionField<dim> region_field(const dealii::DoFHandler<dim>& handler,
                                       const dealii::AffineConstraints<double>& constraints,
                                       const FunctionSpace<dim>& field, int first_component) {
    std::map<UserDof, GlobalIndex> ours;
    for (const GlobalIndex dof : detail::gather_all(field.communicator(), dealii_indices(field)))
      ours.emplace(dof, ours.size());
    const auto& element = handler.get_fe();
    const auto& scalar = element.get_sub_fe(first_component, 1);
    return {scalar.clone(), [&, ours, first_component, n = field.n_components()](const auto& cell) {
              std::vector<UserDof> dofs(element.n_dofs_per_cell());
              detail::with_dofs<dim>(cell, handler)->get_dof_indices(dofs);
              typename RegionField<dim>::Masters masters;
              for (unsigned int shape = 0; shape < scalar.n_dofs_per_cell(); ++shape)
                for (int c = first_component; c < first_component + n; ++c) {
                  const UserDof dof = dofs[element.component_to_system_index(c, shape)];
                  auto& sum = masters.emplace_back();
                  if (const auto* entries = constraints.get_constraint_entries(dof))
                    for (const auto& [master, weight] : *entries)
                      sum.emplace_back(ours.at(master), weight);
                  else
                    sum.emplace_back(ours.at(dof), 1);
                }
              return masters;
            }};
  }

  dealii::Point<dim> upper_;
  std::unique_ptr<dealii::Triangulation<dim>> triangulation_;
  std::vector<dealii::Tensor<1, dim>> periods_;
};

UserProgram<2> unit_square(bool is_distributed) {
  dealii::Triangulation<2> coarse;
  dealii::GridGenerator::subdivided_hyper_cube(coarse, 3);
  return {coarse, {1, 1}, is_distributed};
}

bool is_near_origin(const dealii::Point<2>& x) { return x.norm() < 0.3; }

}  // namespace

void with_turned_cubes_from_dealii(const TurnedCubes& cubes,
                                   const std::function<void(const FaceReference<3>&)>& use) {
  dealii::Triangulation<3> coarse;
  const auto bit = [&](int k) { return (cubes.orientation >> k & 1) != 0; };
  dealii::GridGenerator::non_standard_orientation_mesh(coarse, bit(0), bit(1), bit(2),
                                                       /*manipulate_left_cube=*/false);
  UserProgram<3> program(coarse, {2, 1, 1}, /*is_distributed=*/true);
  program.make_periodic(0);
  program.refine_where([&](const auto& x) { return static_cast<int>(x[0]) == cubes.refined; });
  use(program.reference(dealii::FE_DGQ<3>(3), 4, cubes.is_curved));
}

void with_square_from_dealii(const UserSquare& square,
                             const std::function<void(const FaceReference<2>&)>& use) {
  auto program = unit_square(square.is_distributed);
  for (int d = 0; square.is_periodic && d < 2; ++d) program.make_periodic(d);
  for (int round = 0; round < 2; ++round) program.refine_where(is_near_origin);
  use(program.reference(dealii::FESystem<2>(dealii::FE_DGQ<2>(2), square.n_components), 4,
                        square.is_curved));
}

void with_mixed_square_from_dealii(bool is_distributed,
                                   const std::function<void(const FaceReference<2>&)>& use) {
  auto program = unit_square(is_distributed);
  program.refine_where(is_near_origin);
  use(program.reference(dealii::FESystem<2>(dealii::FE_Q<2>(2), 1, dealii::FE_DGQ<2>(1), 2), 3));
}

}  // namespace sumac::testing
