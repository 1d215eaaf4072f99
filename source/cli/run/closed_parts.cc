#include "run/closed_parts.h"

#include "run/parts.h"
#include "sumac/physics/flow.h"

namespace sumac::cli {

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
  const Vector<double> labels =
      label_closed_parts(std::visit(coupling, equation.mixed_cells.value()));
  const auto n_parts = static_cast<int>(labels.max_norm());
  if (n_parts == 0) return {};

  const auto pressure_cells = [](const auto& cells) {
    using Element = AnyElement<ElementOf<decltype(cells)>::dim>;
    return Cells(MatrixFree<Element>(cells.space().field(1), cells.options()));
  };
  const Cells cells = std::visit(pressure_cells, equation.mixed_cells.value());
  const Operator<double> mass = mass_operator(cells, 1.0);
  const auto& map = index_map_of(cells);
  std::vector<ClosedPart> parts;
  for (int label = 1; label <= n_parts; ++label) {
    std::vector<double> entries = labels.block(1).copy_to_host();
    for (double& entry : entries) entry = entry == label ? 1 : 0;
    ClosedPart part{Vector<double>(map), Vector<double>(map)};
    part.ones.copy_from_host(entries);
    mass.vmult(part.shares, part.ones);
    part.shares.scale(1 / part.shares.dot(part.ones));
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace sumac::cli
