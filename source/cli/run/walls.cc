#include "run/walls.h"

#include <algorithm>
#include <iterator>

#include "run/nodal_values.h"
#include "sumac/fields/detail/reactions.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::cli {
namespace {

/// The Biot numbers, coefficient * depth / diffusivity, from which a wall holds a node. A wall's
/// own term magnifies the error of u by this number more than the other terms do.
constexpr double loose_biot_number = 10;
constexpr double firm_biot_number = 1e3;

Vector<double> basis_integrals(const Equation& equation,
                               const detail::DomainPointer<double>& domain,
                               const ReactionInput<double>& input) {
  const Vector<double> zero(domain->space->index_map);
  Vector<double> integrals(domain->space->index_map);
  detail::apply_to_all_rows(*equation.factory.reaction(domain, input), integrals, zero);
  return integrals;
}

Vector<double> basis_integrals(const Equation& equation,
                               const detail::DomainPointer<double>& domain, double factor) {
  return basis_integrals(equation, domain, ReactionConstants{0, factor});
}

Vector<double> basis_integrals(const Equation& equation,
                               const detail::DomainPointer<double>& domain, const Column& factor) {
  const PointData<double> data(domain, 2);
  assign(*domain, Column(data, 1), factor);
  return basis_integrals(equation, domain, data);
}

/// Sections that share faces each have only a part of the condition there.
bool shares_faces(const Patch& patch, const Layout& layout, MPI_Comm comm) {
  std::vector<LocalIndex> shared;
  for (const Patch& other : layout.patches)
    if (&other != &patch)
      std::set_intersection(patch.faces.begin(), patch.faces.end(), other.faces.begin(),
                            other.faces.end(), std::back_inserter(shared));
  return mpi::max(comm, shared.size()) > 0;
}

/// Turns a wall's conductance at each DoF into its grip.
struct ToGrip {
  double* wall;
  const double* areas;
  const double* volumes;
  const double* diffusivities;
  double firmest;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const double depth = areas[i] > 0 ? volumes[i] / areas[i] : 0;
    const double biot_number =
        depth > 0 ? wall[i] / areas[i] * depth / (diffusivities[i] / volumes[i]) : 0;
    wall[i] = biot_number > firm_biot_number ? firmest : 0;
    if (wall[i] == 0 && biot_number > loose_biot_number) wall[i] = Grips::loose;
  }
};

void add_firm_grips(Vector<double>& grips, const std::vector<LocalIndex>& list) {
  const auto dofs = detail::borrow("wall_dofs", list);
  double* entries = grips.view().data();
  Kokkos::parallel_for(
      "add_firm_grips", detail::range(list.size()),
      KOKKOS_LAMBDA(std::size_t i) { entries[dofs(i)] += Grips::firm; });
  ExecutionSpace().fence();
}

}  // namespace

Vector<double> conductances(const Equation& equation, const ReactionTerm& reaction) {
  const auto& slope = reaction.table.constant_slope();
  return slope ? basis_integrals(equation, reaction.domain, *slope)
               : basis_integrals(equation, reaction.domain, reaction.table.slope());
}

double ambient_value(const Equation& equation) {
  Vector<double> ones(equation.cells->space->index_map);
  ones.fill(1);
  double inflow = 0;
  double conductance = 0;
  for (const ReactionTerm& wall : equation.reaction_terms) {
    if (!wall.patch || !wall.table.uses_u() || wall.table.is_nonlinear()) continue;
    conductance += conductances(equation, wall).dot(ones);
    inflow -= basis_integrals(equation, wall.domain, wall.table.value()).dot(ones);
  }
  return conductance > 0 ? inflow / conductance : 0;
}

Grips::Grips(Equation& equation)
    : dirichlet(equation.cells->space->index_map), equation_(equation) {
  for (const Patch& patch : equation.layout.patches)
    if (patch.input->is_dirichlet)
      add_firm_grips(dirichlet,
                     dirichlet_dofs.emplace_back(prescribed_dofs(*equation.cells->space, patch)));
}

std::optional<Vector<double>> Grips::of(const ReactionTerm& wall) {
  if (!wall.patch || !wall.table.uses_u()) return {};
  const auto& cells = equation_.cells;
  if (!volumes_.index_map()) {
    volumes_ = basis_integrals(equation_, cells, 1.0);
    if (const auto& constants = equation_.constants()) {
      diffusivities_ = volumes_.clone();
      diffusivities_.scale(constants->a);
    } else {
      diffusivities_ = basis_integrals(equation_, cells, Column(equation_.stored().a));
    }
  }
  const bool is_partial = shares_faces(*wall.patch, equation_.layout, cells->communicator());
  const Vector<double> areas = basis_integrals(equation_, wall.domain, 1.0);
  Vector<double> grips = conductances(equation_, wall);
  detail::for_each_entry("to_grip", grips.view().size(),
                         ToGrip{grips.view().data(), areas.view().data(), volumes_.view().data(),
                                diffusivities_.view().data(), is_partial ? loose : firm});
  if (grips.max_norm() == 0) return {};
  return grips;
}

}  // namespace sumac::cli
