// The flux is that of the formulas, and not of their interpolant. That leaks where patches
// disagree at a node, as in the corners of a cavity with a moving lid.

#include "run/enclosure.h"

#include <fmt/format.h>

#include <algorithm>

#include "run/entries.h"
#include "run/parts.h"
#include "sumac/physics/quantity.h"

namespace sumac::cli {
namespace {

/// A free component of u counts as tangential if it has less than this share in the normal.
constexpr double least_normal_share = 1e-8;

/// A net flux below this share of the values may stem from cells that miss a curved wall.
constexpr double least_flux_share = 1e-5;

struct FluxOfValue {
  DeviceSum value;
  int component;

  template <class U, class At>
  SUMAC_FUNCTION auto operator()(const U& interpolant, const At& at) const {
    using Value = typename At::Value;
    const Value exact = value.at(at, Value(0))[0];
    const Value normal = at.normal()[component];
    return Tensor<Value, 3>{exact * normal, abs((exact - interpolant[component]) * normal),
                            abs(exact)};
  }
};

bool is_incompressible(const Equation& equation) {
  if (equation.layout.problem.is_flow) return true;
  const Factor& compressibility = equation.stiffness().second;
  return (compressibility.index() == 0 ? std::get<0>(compressibility)
                                       : std::get<1>(compressibility).max()) == 0;
}

bool moves(const Patch& patch) {
  const Formulas& data = patch.input->data;
  return patch.input->is_dirichlet && std::any_of(data.begin(), data.end(), [](const auto& entry) {
           return !entry.second.expression.is_zero();
         });
}

std::string moment(const Problem& problem, double time) {
  return problem.time ? fmt::format(" at t = {:g}", time) : "";
}

}  // namespace

Enclosure::Enclosure(const Equation& equation) : equation_(equation) {
  const Layout& layout = equation.layout;
  if (!layout.problem.has_pressure) return;
  Vector<double> normals = boundary_normals(equation);
  area_ = sum_of_magnitudes(normals);
  const double largest = normals.max_norm();
  visit_vector([&](const auto& cells) { cells.zero_constrained(normals); }, equation.cells);
  is_closed_ = normals.max_norm() <= least_normal_share * largest && is_incompressible(equation);

  if (std::none_of(layout.patches.begin(), layout.patches.end(), moves)) return;
  coupling_ = stiffness_part(equation);
  for (const Patch& patch : layout.patches)
    for (int c = 0; c < layout.dim; ++c)
      if (patch.input->is_dirichlet && patch.has_faces && !patch.input->is_free[c])
        add_wall(patch, c);
}

void Enclosure::add_wall(const Patch& patch, int component) {
  const Layout& layout = equation_.layout;
  const auto found = patch.input->data.find(layout.problem.key("value", component));
  const Formula value = found == patch.input->data.end() ? Formula() : found->second;
  uses_time_ |= value.expression.uses(variable_t);

  // Of two Dirichlet sections on a face, the later one wins.
  std::vector<std::string> later;
  for (const Patch& other : layout.patches)
    if (&other > &patch && other.shares_faces && other.input->is_dirichlet &&
        !other.input->is_free[component])
      later.push_back(other.name);
  const auto faces = [&](const auto& cells) {
    return Faces(Boundary(cells, patch.where.except(later)));
  };
  walls_.push_back({&patch, component, visit_vector(faces, equation_.cells),
                    FormulaSum({Piece{value, {}}}, 1), std::nullopt});
  if (is_closed_ && !value.expression.is_zero()) walls_.back().at_nodes.emplace(equation_, patch);
}

Point<3> Enclosure::integrals_on(const Wall& wall, const Vector<double>& u, double time) {
  const auto flux = quantity(FluxOfValue{wall.value.on_device(), wall.component});
  return visit_vector([&](const auto& faces) { return integral(faces, flux, u, time); },
                      wall.faces);
}

void Enclosure::refuse_net_flux(double time) {
  if (!is_closed_ || walls_.empty() || (std::exchange(has_checked_, true) && !uses_time_)) return;
  Vector<double> interpolant(equation_.index_map());
  std::map<const Patch*, double> fluxes;
  Point<3> total{};
  for (const Wall& wall : walls_) {
    if (!wall.at_nodes) continue;
    wall.at_nodes->apply(time, interpolant);
    const Point<3> sums = integrals_on(wall, interpolant, time);
    fluxes[wall.patch] += sums[0];
    total += sums;
  }
  // Values that pass through zero in time are only rounding error there.
  largest_size_ = std::max(largest_size_, total[2]);
  if (std::abs(total[0]) > total[1] + least_flux_share * largest_size_) refuse(time, fluxes);
}

void Enclosure::refuse_leak(double time, const Vector<double>& state) {
  if (!coupling_) return;
  const Problem& problem = equation_.layout.problem;
  const Vector<double>& u = state.block(0);
  Vector<double> residual(state.index_map());
  coupling_->evaluate(residual, state, time);
  const double leak = sum_of_magnitudes(residual.block(1));
  const double unsolved = std::max(1e3 * problem.solver.tolerance, 1e-7) * area_ * state.max_norm();
  if (leak <= unsolved) return;

  Point<3> total{};
  for (const Wall& wall : walls_) total += integrals_on(wall, u, time);
  largest_size_ = std::max(largest_size_, total[2]);
  if (!(leak > unsolved + 3 * total[1] + 100 * least_flux_share * largest_size_)) return;
  problem.mesh.source.refuse(fmt::format(
      "A separate part of the mesh is closed and incompressible, but its dirichlet values have a "
      "net flux of {:.3g}{}, which cannot leave or be replaced. Join the parts, balance the "
      "values, or open a boundary of that part.",
      leak, moment(problem, time)));
}

void Enclosure::refuse(double time, const std::map<const Patch*, double>& fluxes) const {
  double net = 0;
  for (const auto& entry : fluxes) net += entry.second;
  std::vector<std::string> parts;
  const Patch* culprit = fluxes.begin()->first;
  for (const auto& [patch, flux] : fluxes) {
    if (flux / net > fluxes.at(culprit) / net) culprit = patch;
    if (std::abs(flux / net) > 1e-6)
      parts.push_back(fmt::format("{:.6g} {} through \"{}\"", std::abs(flux),
                                  flux < 0 ? "in" : "out", patch->name));
  }
  const Problem& problem = equation_.layout.problem;
  if (problem.is_flow)
    culprit->input->section.refuse(fmt::format(
        "The fluid is incompressible and the domain is closed, but the dirichlet values have a net "
        "{} of {:.6g}{}, which cannot {}. The flux is {}. Balance the values, or open a boundary "
        "with type = outflow.",
        net < 0 ? "inflow" : "outflow", std::abs(net), moment(problem, time),
        net < 0 ? "leave" : "be replaced", fmt::join(parts, ", ")));
  culprit->input->section.refuse(fmt::format(
      "The body is incompressible and held all round, but the dirichlet values {} its volume by "
      "{:.6g}. Their flux is {}. Balance the values, free a boundary, or lower poisson_ratio.",
      net < 0 ? "lessen" : "raise", std::abs(net), fmt::join(parts, ", ")));
}

}  // namespace sumac::cli
