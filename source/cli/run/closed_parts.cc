#include "run/closed_parts.h"

#include <random>

#include "run/parts.h"
#include "sumac/base/mpi.h"
#include "sumac/physics/flow.h"
#include "sumac/solvers/gmres.h"

namespace sumac::cli {
namespace {

/// A solver shifts the pressure to a mean of zero on each closed part, even if the guess is a
/// solution already. For random pressures from 1 to 2, the shift is thus a label of the part in
/// that range, and zero outside of all such parts.
Vector<double> labels_of_parts(const Equation& equation, const Operator<double>& A) {
  Vector<double> labels = equation.create_state();
  std::vector<double> pressures = labels.block(1).copy_to_host();
  std::mt19937 generator(mpi::rank(equation.communicator()));
  std::uniform_real_distribution<double> distribution(1, 2);
  for (double& pressure : pressures) pressure = distribution(generator);
  labels.block(1).copy_from_host(pressures);
  equation.zero_constrained(labels);

  Vector<double> solution = labels.clone();
  Vector<double> rhs = equation.create_state();
  A.vmult(rhs, solution);
  StoppingRule any_residual{0.5, 1e100};
  any_residual.check_correction = false;
  GMRES<double>(any_residual).solve(A, solution, rhs).require_success();
  labels.add(-1, solution);
  equation.zero_constrained(labels);
  return labels;
}

}  // namespace

std::vector<ClosedPart> closed_parts(const Equation& equation) {
  const Equation::Stiffness& moduli = equation.stiffness();
  const bool is_solid = equation.layout.problem.is_elasticity;
  const auto* compressibilities = is_solid ? std::get_if<1>(&moduli.second) : nullptr;
  if (is_solid && (compressibilities ? compressibilities->min() : std::get<0>(moduli.second)) > 0)
    return {};
  const auto coupling = [&](const auto& cells) {
    return compressibilities
               ? Operator(cells, mixed_elasticity(std::get<1>(moduli.first), *compressibilities))
               : Operator(cells, stokes());
  };
  Vector<double> state =
      labels_of_parts(equation, std::visit(coupling, equation.mixed_cells.value()));
  Vector<double>& labels = state.block(1);
  if (labels.max_norm() < 0.5) return {};

  const auto pressure_cells = [](const auto& cells) {
    using Element = AnyElement<ElementOf<decltype(cells)>::dim>;
    return Cells(MatrixFree<Element>(cells.space().field(1), cells.options()));
  };
  const Cells cells = std::visit(pressure_cells, equation.mixed_cells.value());
  const Operator<double> mass = mass_operator(cells, 1.0);
  const auto& map = index_map_of(cells);
  std::vector<ClosedPart> parts;
  while (labels.max_norm() > 0.5) {
    const double label = labels.max_norm();
    std::vector<double> entries = labels.copy_to_host();
    for (double& entry : entries) entry = entry > label - 1e-12 ? 1 : 0;
    ClosedPart part{Vector<double>(map), Vector<double>(map)};
    part.ones.copy_from_host(entries);
    mass.vmult(part.shares, part.ones);
    part.shares.scale(1 / part.shares.dot(part.ones));
    labels.add(-label, part.ones);
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace sumac::cli
