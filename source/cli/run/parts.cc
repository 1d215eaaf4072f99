#include "run/parts.h"

#include "run/terms.h"
#include "sumac/physics/jacobian.h"

namespace sumac::cli {
namespace {

Vector<double> all_rows(const Residual<double>& part, double time, const Vector<double>& u) {
  Vector<double> rows(u.index_map());
  part.evaluate_all_rows(rows, u, time);
  return rows;
}

/// On simplices the integral of a basis function may be zero or negative, so that of its square
/// must tell a node's part.
bool needs_squares(const Equation& equation) {
  return std::visit([](const auto& space) { return space.mesh().has_simplices(); }, equation.space);
}

template <class Element, class Form>
Vector<double> free_diagonal(const MatrixFree<Element>& cells, const Form& form) {
  Vector<double> diagonal = Operator(cells, form).diagonal();
  cells.zero_constrained(diagonal);
  return diagonal;
}

}  // namespace

Residual<double> stiffness_part(const Equation& equation) {
  return std::visit(
      [&](const auto& cells) {
        return with_stiffness<ElementOf<decltype(cells)>::n_components>(
            equation, [&](const auto& form) { return Residual(cells, form); });
      },
      equation.cells);
}

std::optional<Residual<double>> reaction_part(const Equation& equation, const ReactionTerm& term) {
  if (!term.uses_u() && is_zero(term.load)) return {};
  if (term.uses_u())
    return visit_scalar(
        [&](const auto& cells) {
          return term.patch ? Residual(cells, wall_term<Sink>(term))
                            : Residual(cells, physics(Sink{term.sum.on_device()}));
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

Residual<double> mass_part(const Equation& equation, const Factor& factor) {
  return std::visit([](const auto& cells, const auto& m) { return Residual(cells, mass(m)); },
                    equation.cells, factor);
}

Operator<double> mass_operator(const Equation& equation, const Factor& factor) {
  return std::visit([](const auto& cells, const auto& m) { return Operator(cells, mass(m)); },
                    equation.cells, factor);
}

Vector<double> conductances(const Equation& equation, const ReactionTerm& term, double time,
                            const Vector<double>& u) {
  const auto part = [&](const auto& cells) {
    return term.patch ? Residual(cells, wall_term<Conductance>(term))
                      : Residual(cells, physics(Conductance{term.slope.sum().on_device()}));
  };
  return all_rows(visit_scalar(part, equation.cells), time, u);
}

Vector<double> nodal_parts(const Equation& equation, const Factor& factor) {
  if (needs_squares(equation)) {
    const auto diagonal = [&](const auto& cells) {
      return std::visit([&](const auto& m) { return free_diagonal(cells, mass(m)); }, factor);
    };
    return visit_scalar(diagonal, equation.cells);
  }
  Vector<double> ones(equation.index_map());
  ones.fill(1);
  return all_rows(mass_part(equation, factor), 0, ones);
}

Vector<double> nodal_parts(const Equation& equation, const Patch& patch, const FormulaSum& sum,
                           double time, const Vector<double>& u) {
  const auto parts = [&](const auto& cells) {
    if (needs_squares(equation))
      return free_diagonal(cells,
                           jacobian(boundary_physics(patch.where, Sink{sum.on_device()}), u, time));
    return all_rows(Residual(cells, boundary_physics(patch.where, Conductance{sum.on_device()})),
                    time, u);
  };
  return visit_scalar(parts, equation.cells);
}

}  // namespace sumac::cli
