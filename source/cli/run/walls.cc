#include "run/walls.h"

#include "run/entries.h"
#include "run/parts.h"

namespace sumac::cli {
namespace {

/// The Biot numbers, coefficient * depth / diffusivity, from which a wall holds a node. A wall's
/// own term magnifies the error of u by this number more than the other terms do.
constexpr double loose_biot_number = 10;
constexpr double firm_biot_number = 1e3;

/// Turns a wall's conductance at each DoF into its weight.
struct ToResidualWeight {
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
    if (wall[i] == 0 && biot_number > loose_biot_number) wall[i] = ResidualWeights::loose;
  }
};

}  // namespace

double ambient_value(const Equation& equation) {
  const Vector<double> zero(equation.index_map());
  Vector<double> ones(equation.index_map());
  Vector<double> outflow(equation.index_map());
  ones.fill(1);
  double inflow = 0;
  double conductance = 0;
  for (const ReactionTerm& wall : equation.reaction_terms) {
    if (!wall.patch || !wall.uses_u() || wall.is_nonlinear()) continue;
    conductance += conductances(equation, wall, 0, zero).dot(ones);
    reaction_part(equation, wall).value().evaluate_all_rows(outflow, zero);
    inflow -= outflow.dot(ones);
  }
  return conductance > 0 ? inflow / conductance : 0;
}

ResidualWeights::ResidualWeights(const Equation& equation, const Solution& solution)
    : dirichlet(equation.index_map()),
      equation_(equation),
      solution_(solution),
      cells_(equation.cells),
      diffusivity_(equation.stiffness().first),
      hides_dirichlet_nodes_(
          equation.layout.is_held &&
          std::visit([](const auto& space) { return space.mesh().has_simplices(); },
                     equation.space)) {
  for (const Patch& patch : equation.layout.patches) {
    if (!patch.input->is_dirichlet) continue;
    markers_[&patch] = marker_of(equation, patch);
    dirichlet.add(1, of(patch));
  }
}

Vector<double> ResidualWeights::of(const Patch& wall) const {
  static_assert(firm == 1);
  Vector<double> weights(equation_.index_map());
  markers_.at(&wall).apply(0, weights);
  return weights;
}

std::optional<Vector<double>> ResidualWeights::of(const ReactionTerm& wall) {
  if (!wall.patch || !wall.uses_u()) return {};
  auto weights = measure(wall);
  if (!weights || !hides_dirichlet_nodes_) return weights;
  release_dirichlet_nodes();
  return measure(wall);
}

/// A stiff wall shares its rim with Dirichlet walls. Only a space without Dirichlet nodes shows the
/// weights there, and few runs need it.
void ResidualWeights::release_dirichlet_nodes() {
  cells_ = visit_scalar(
      [](const auto& cells) {
        const FunctionSpace space(cells.space().mesh(), cells.space().degree());
        return Cells(std::decay_t<decltype(cells)>(space, cells.options()));
      },
      cells_);
  if (auto* data = std::get_if<PointData<double>>(&diffusivity_)) {
    const std::vector<double> values = data->copy_to_host();
    *data = create_point_data(cells_);
    data->copy_from_host(values);
  }
  volumes_ = {};
  hides_dirichlet_nodes_ = false;
}

std::optional<Vector<double>> ResidualWeights::measure(const ReactionTerm& wall) {
  if (!volumes_.index_map()) {
    volumes_ = nodal_parts(cells_, 1.0);
    if (const double* constant = std::get_if<double>(&diffusivity_)) {
      diffusivities_ = volumes_.clone();
      diffusivities_.scale(*constant);
    } else {
      diffusivities_ = nodal_parts(cells_, diffusivity_);
    }
  }
  const auto parts_of = [&](const FormulaSum& sum) {
    return nodal_parts(cells_, *wall.patch, sum, solution_.time, solution_.u);
  };
  const Vector<double> areas = parts_of({{Piece{Formula{Expression::of(variable_u), {}}, {}}}, 1});
  Vector<double> weights = parts_of(wall.sum);
  // Sections that share faces each have only a part of the condition there.
  const double firmest = wall.patch->shares_faces ? loose : firm;
  Kokkos::parallel_for(
      "to_grip", entries_of(weights),
      ToResidualWeight{weights.view().data(), areas.view().data(), volumes_.view().data(),
                       diffusivities_.view().data(), firmest});
  if (weights.max_norm() == 0) return {};
  return weights;
}

}  // namespace sumac::cli
