// The code that doc/flow.md quotes.

#include "sumac/sumac.h"

void solve_stokes_flow(const sumac::Mesh<3>& mesh) {
  const sumac::MixedSpace space(sumac::FunctionSpace<3>(mesh, 2, 3, sumac::dirichlet_everywhere()),
                                sumac::FunctionSpace<3>(mesh, 1));
  using TaylorHood = sumac::MixedElement<sumac::AnyElement<3, 3>, sumac::AnyElement<3>>;
  const sumac::MatrixFree<TaylorHood> matrix_free(space);
  const auto force = [](const sumac::Point<3>& x) { return sumac::Point<3>{x[1], 0, 0}; };
  const auto b =
      sumac::load_vector(matrix_free, sumac::on_field<0>(sumac::load(sumac::coefficient(force))));
  auto x = matrix_free.create_vector();

  const auto form = sumac::stokes(/*viscosity=*/1e-3);
  const sumac::Operator A(matrix_free, form);
  const sumac::FlowPreconditioner preconditioner(matrix_free, form);

  sumac::GMRES gmres;
  gmres.flexible = true;
  gmres.solve(A, x, b, preconditioner).require_success();
}
