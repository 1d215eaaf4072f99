// The code on coupled systems in doc/solvers.md. It is compiled, and never linked or run.

#include <sumac/multigrid/multigrid.h>
#include <sumac/solvers/block_preconditioner.h>
#include <sumac/solvers/chebyshev.h>
#include <sumac/solvers/gmres.h>
#include <sumac/solvers/minres.h>

namespace block_preconditioners {

using Operator = sumac::Operator<double>;
using Vector = sumac::Vector<double>;

void for_stokes(const Operator& A, const sumac::Multigrid& multigrid, const Operator& pressure_mass,
                double viscosity, Vector& x, const Vector& b) {
  const sumac::Chebyshev mass_inverse(pressure_mass, pressure_mass.diagonal());

  const sumac::BlockPreconditioner diagonal({multigrid, {mass_inverse, viscosity}});
  sumac::MINRES<double> minres;
  minres.solve(A, x, b, diagonal).require_success();

  const sumac::BlockPreconditioner triangular(A, {multigrid, {mass_inverse, -viscosity}});
  sumac::GMRES<double> gmres;
  gmres.flexible = true;
  gmres.solve(A, x, b, triangular).require_success();
}

}  // namespace block_preconditioners
