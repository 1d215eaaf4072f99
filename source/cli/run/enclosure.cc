// The flux is that of the formulas, and not of their interpolant. That leaks where patches
// disagree at a node, as in the corners of a cavity with a moving lid.

#include "run/enclosure.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "run/entries.h"
#include "run/parts.h"
#include "sumac/base/mpi.h"
#include "sumac/physics/quantity.h"

namespace sumac::cli {
namespace {

/// A free component of u counts as tangential if it has less than this share in the normal.
constexpr double least_normal_share = 1e-8;

/// A net flux below this share of the values may stem from cells that miss a curved wall.
constexpr double least_flux_share = 1e-5;

/// The error of interpolation excuses no more than this share of the gross flux, which counts the
/// flow twice. Without a limit, it would excuse an inlet that the mesh does not resolve.
constexpr double most_excused_share = 0.02;

/// A leak of this share of the gross flux calls for a finer mesh.
constexpr double large_leak_share = 0.1;

struct ErrorOfFlux {
  DeviceSum value;
  int component;

  template <class U, class At>
  SUMAC_FUNCTION auto operator()(const U& interpolant, const At& at) const {
    using Value = typename At::Value;
    return abs((value.at(at, Value(0))[0] - interpolant[component]) * at.normal()[component]);
  }
};

struct SquareOfValue {
  template <class U, class At>
  SUMAC_FUNCTION auto operator()(const U& u, const At& /*at*/) const {
    return dot(u, u);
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
  parts_ = closed_parts(equation);
  if (parts_.empty()) return;
  largest_sizes_.resize(parts_.size());
  values_.emplace(equation);
  coupling_ = stiffness_part(equation);
  for (const Patch& patch : layout.patches) {
    if (!patch.input->is_dirichlet) continue;
    has_moving_nodes_ |= !patch.has_faces && moves(patch);
    for (const auto& entry : patch.input->data)
      uses_time_ |= entry.second.expression.uses(variable_t);
    for (int c = 0; c < layout.dim; ++c)
      if (patch.has_faces && !patch.input->is_free[c]) add_wall(patch, c);
  }
  for (const ClosedPart& part : parts_) find_faces_of(part);
}

void Enclosure::add_wall(const Patch& patch, int component) {
  const Layout& layout = equation_.layout;
  const auto found = patch.input->data.find(layout.problem.key("value", component));
  const Formula value = found == patch.input->data.end() ? Formula() : found->second;

  // Of two Dirichlet sections on a face, the later one wins.
  std::vector<std::string> later;
  for (const Patch& other : layout.patches)
    if (&other > &patch && other.shares_faces && other.input->is_dirichlet &&
        !other.input->is_free[component])
      later.push_back(other.name);
  const BoundaryGroups where = patch.where.except(later);
  const auto faces = [&](const auto& cells) { return Faces(Boundary(cells, where)); };
  walls_.push_back(
      {&patch, component, visit_vector(faces, equation_.cells), FormulaSum({Piece{value, {}}}, 1)});
  if (value.expression.is_zero()) return;
  walls_.back().at_nodes.emplace(equation_, patch);
  walls_.back().flux.emplace(equation_, where, value.expression, component);
}

// A pressure in one part pushes on its own walls, and leaves exact zeros on all others.
void Enclosure::find_faces_of(const ClosedPart& part) {
  Vector<double> state = equation_.create_state();
  state.block(1).copy_from(part.ones);
  const Vector<double> forces = rows_of_u(coupling_.value(), state);
  const auto squares_on = [&](const auto& faces) {
    const PointData<double> squares = faces.create_point_data();
    evaluate(faces, quantity(SquareOfValue()), squares, forces);
    return squares.copy_to_host();
  };
  for (Wall& wall : walls_) {
    std::vector<std::size_t>& faces = wall.faces_of_part.emplace_back();
    if (!wall.flux) continue;
    const std::vector<double> squares = visit_vector(squares_on, wall.faces);
    for (std::size_t i = 0; i < squares.size(); ++i) {
      const std::size_t face = i / (squares.size() / wall.flux->n_faces());
      if (squares[i] > 0 && (faces.empty() || faces.back() != face)) faces.push_back(face);
    }
  }
}

void Enclosure::integrate(Wall& wall, double time) const {
  wall.fluxes.clear();
  for (const std::vector<std::size_t>& faces : wall.faces_of_part) {
    Flux flux;
    for (const std::size_t face : faces) flux.add(wall.flux.value().through(face, time));
    double sums[] = {flux.net, flux.uncertainty, flux.gross, flux.size};
    mpi::sum(equation_.communicator(), sums, 4);
    wall.fluxes.push_back({sums[0], sums[1], sums[2], sums[3]});
  }
}

double Enclosure::error_on(const Wall& wall, const Vector<double>& u, double time) {
  const auto error = quantity(ErrorOfFlux{wall.value.on_device(), wall.component});
  return visit_vector([&](const auto& faces) { return integral(faces, error, u, time); },
                      wall.faces);
}

void Enclosure::refuse_net_flux(double time) {
  if (parts_.empty() || checked_time_ == time || (checked_time_ && !uses_time_)) return;
  checked_time_ = time;
  Vector<double> state = equation_.create_state();
  values_.value().apply(time, state);
  Vector<double> residual = equation_.create_state();
  coupling_.value().evaluate(residual, state, time);

  Vector<double> interpolant(equation_.index_map());
  double error = 0;
  for (Wall& wall : walls_) {
    if (wall.fluxes.empty() || wall.value.uses(variable_t)) integrate(wall, time);
    if (!wall.at_nodes) continue;
    wall.at_nodes->apply(time, interpolant);
    error += error_on(wall, interpolant, time);
  }
  for (std::size_t part = 0; part < parts_.size(); ++part)
    judge(part, time, state.block(0), std::abs(parts_[part].ones.dot(residual.block(1))), error);
}

void Enclosure::judge(std::size_t part, double time, const Vector<double>& u, double leak,
                      double error) {
  Flux flux;
  for (const Wall& wall : walls_) flux.add(wall.fluxes[part]);
  // Values that pass through zero in time are only rounding error there.
  double& largest_size = largest_sizes_[part];
  largest_size = std::max({largest_size, flux.size, has_moving_nodes_ ? area_ * u.max_norm() : 0});
  const double negligible = least_flux_share * largest_size;

  if (has_moving_nodes_) {
    // A node group has no faces to integrate over, so only the interpolant can be judged.
    double allowed = negligible;
    for (const Wall& wall : walls_) allowed += 3 * error_on(wall, u, time);
    if (leak > allowed) refuse_leak(time, leak);
    return;
  }
  const double excused = std::min(error, most_excused_share * flux.gross);
  if (std::abs(flux.net) > flux.uncertainty + excused + negligible) refuse(part, time);

  // Where the values are mostly tangential, a leak may be that of a lid's corner, which is
  // harmless.
  const double large = large_leak_share * flux.gross;
  if (warning_.empty() && flux.gross > negligible && leak > large &&
      (2 * flux.gross > flux.size || error > large))
    warning_ = fmt::format(
        "The mesh does not resolve the dirichlet values{}. They carry a flux of {:.3g} in and out, "
        "but their interpolant misses that balance by {:.3g}, which was spread evenly over the "
        "closed domain. Refine the mesh.",
        moment(equation_.layout.problem, time), flux.gross / 2, leak);
}

void Enclosure::spread_leak(Vector<double>& residual) const {
  for (const ClosedPart& part : parts_)
    residual.block(1).add(-part.ones.dot(residual.block(1)), part.shares);
}

void Enclosure::refuse_leak(double time, double leak) const {
  const Problem& problem = equation_.layout.problem;
  problem.mesh.source.refuse(fmt::format(
      "{} is closed and incompressible, but its dirichlet values have a net flux of {:.3g}{}, "
      "which cannot leave or be replaced. {} the values, or open a boundary of it.",
      is_closed_ && parts_.size() == 1 ? "The domain" : "A separate part of the mesh", leak,
      moment(problem, time),
      is_closed_ && parts_.size() == 1 ? "Balance" : "Join the parts, balance"));
}

void Enclosure::refuse(std::size_t part, double time) const {
  std::map<const Patch*, double> fluxes;
  double net = 0;
  for (const Wall& wall : walls_) {
    fluxes[wall.patch] += wall.fluxes[part].net;
    net += wall.fluxes[part].net;
  }
  if (!is_closed_ || parts_.size() > 1) refuse_leak(time, std::abs(net));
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
