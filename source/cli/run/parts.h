#pragma once

// Single parts of an equation, as fluxes and forces need them. All calls are collective, and take
// the equation in its present state.

#include "run/equation.h"
#include "sumac/physics/residual.h"

namespace sumac::cli {

/// The term with the gradients, whose diffusivity is frozen. Like `outflow_part`, it acts on a
/// state, while all other parts act on u alone.
Residual<double> stiffness_part(const Equation& equation);
Residual<double> outflow_part(const Equation& equation, const Outlet& outlet);

/// The rows of u in a part that acts on a state, with the Dirichlet rows.
Vector<double> rows_of_u(const Residual<double>& part, const Vector<double>& state);

/// The integral of each basis function of a vector u, dotted with the normal, over the boundary.
Vector<double> boundary_normals(const Equation& equation);

/// The residual of a reaction term, or nothing if the term is zero.
std::optional<Residual<double>> reaction_part(const Equation& equation, const ReactionTerm& term);

/// The mass matrix with a factor.
Residual<double> mass_part(const Cells& cells, const Factor& factor);
Operator<double> mass_operator(const Cells& cells, const Factor& factor);

/// The integral of each basis function times a term's derivative in u.
Vector<double> conductances(const Equation& equation, const ReactionTerm& term, double time,
                            const Vector<double>& u);

/// Each node's part in the integral of a factor over the cells. Only for diffusion. On simplices it
/// is zero at Dirichlet nodes.
Vector<double> nodal_parts(const Cells& cells, const Factor& factor);
/// Each node's part in the integral of the derivative of some formulas in u, over the faces of a
/// patch.
Vector<double> nodal_parts(const Cells& cells, const Patch& patch, const FormulaSum& sum,
                           double time, const Vector<double>& u);

}  // namespace sumac::cli
