#include "run/parts.h"

#include "run/mixed_terms.h"
#include "sumac/physics/jacobian.h"

namespace sumac::cli {
namespace {

Vector<double> all_rows(const Residual<double>& part, double time, const Vector<double>& u) {
  Vector<double> rows(u.index_map());
  part.evaluate_all_rows(rows, u, time);
  return rows;
}

/// On simplices the integral of a basis function may be zero or negative, so that of its square
/// tells a node's part.
template <class Element>
Vector<double> free_diagonal(const MatrixFree<Element>& cells, const Operator<double>& mass) {
  Vector<double> diagonal = mass.diagonal();
  cells.zero_constrained(diagonal);
  return diagonal;
}

}  // namespace

Residual<double> stiffness_part(const Equation& equation) {
  if (equation.mixed_cells)
    return std::visit(
        [&](const auto& cells) {
          return with_coupling(equation, [&](const auto& term) { return Residual(cells, term); });
        },
        *equation.mixed_cells);
  return std::visit(
      [&](const auto& cells) {
        return with_stiffness<ElementOf<decltype(cells)>::n_components>(
            equation, [&](const auto& form) { return Residual(cells, form); });
      },
      equation.cells);
}

Residual<double> outflow_part(const Equation& equation, const Outlet& outlet) {
  return std::visit([&](const auto& cells) { return Residual(cells, outflow_through(outlet)); },
                    equation.mixed_cells.value());
}

Vector<double> rows_of_u(const Residual<double>& part, const Vector<double>& state) {
  Vector<double> rows = all_rows(part, 0, state);
  if (rows.n_blocks() > 1) return rows.block(0).clone();
  return rows;
}

Vector<double> boundary_normals(const Equation& equation) {
  const FormulaSum unit_pressure({Piece{Formula{1, {}}, {}, 0, -1}}, 1);
  const auto part = [&](const auto& cells) {
    const WallLoad<ElementOf<decltype(cells)>::dim> load{unit_pressure.on_device(), true};
    return Residual(cells, boundary_physics({}, load));
  };
  return all_rows(visit_vector(part, equation.cells), 0, Vector<double>(equation.index_map()));
}

std::optional<Residual<double>> reaction_part(const Equation& equation, const ReactionTerm& term) {
  if (!term.uses_u() && is_zero(term.load)) return {};
  if (term.uses_u())
    return visit_scalar(
        [&](const auto& cells) {
          return term.patch ? Residual(cells, wall_term<ReactionLaw>(term))
                            : Residual(cells, physics(ReactionLaw{term.sum.on_device()}));
        },
        equation.cells);
  return std::visit(
      [&](const auto& cells) {
        constexpr int n = ElementOf<decltype(cells)>::n_components;
        return term.patch
                   ? Residual(cells, wall_load<n>(term))
                   : Residual(cells, constant_loads<n>(term.load), tabulated_loads(term.load));
      },
      equation.cells);
}

Residual<double> mass_part(const Cells& cells, const Factor& factor) {
  return std::visit([](const auto& any, const auto& m) { return Residual(any, mass(m)); }, cells,
                    factor);
}

Operator<double> mass_operator(const Cells& cells, const Factor& factor) {
  return std::visit([](const auto& any, const auto& m) { return Operator(any, mass(m)); }, cells,
                    factor);
}

Vector<double> conductances(const Equation& equation, const ReactionTerm& term, double time,
                            const Vector<double>& u) {
  const auto part = [&](const auto& cells) {
    if (term.patch) return Residual(cells, wall_term<Conductance>(term));
    return std::visit([&](const auto& slope) { return Residual(cells, load(slope)); },
                      term.slope.as_factor());
  };
  Vector<double> integrals = all_rows(visit_scalar(part, equation.cells), time, u);
  if (!term.patch) integrals.scale(-1);  // A residual has a load with a minus.
  return integrals;
}

Vector<double> nodal_parts(const Cells& cells, const Factor& factor) {
  const auto parts = [&](const auto& any) {
    if (any.space().mesh().has_simplices()) return free_diagonal(any, mass_operator(cells, factor));
    Vector<double> ones = any.create_vector();
    ones.fill(1);
    return all_rows(mass_part(cells, factor), 0, ones);
  };
  return visit_scalar(parts, cells);
}

Vector<double> nodal_parts(const Cells& cells, const Patch& patch, const FormulaSum& sum,
                           double time, const Vector<double>& u) {
  const auto parts = [&](const auto& any) {
    if (!any.space().mesh().has_simplices())
      return all_rows(Residual(any, boundary_physics(patch.where, Conductance{sum.on_device()})),
                      time, u);
    const auto wall = boundary_physics(patch.where, ReactionLaw{sum.on_device()});
    return free_diagonal(any, Operator(any, jacobian(wall, u, time)));
  };
  return visit_scalar(parts, cells);
}

}  // namespace sumac::cli
