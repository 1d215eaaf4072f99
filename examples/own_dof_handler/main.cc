// Solves -div grad u + a u = 1 on a DoFHandler that space.cc sets up with deal.II. It is the
// problem of deal.II's step-64, whose L2 norm on this mesh is 0.0205269.

#include <fmt/format.h>

#include <sumac/sumac.h>

#include "space.h"

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  const auto space = make_space();
  const sumac::MatrixFree<sumac::Element<3, 3>> matrix_free(space);
  const auto a = [](const sumac::Point<3>& x) { return 10 / (0.05 + 2 * dot(x, x)); };
  const sumac::Operator A(matrix_free, sumac::helmholtz(1, sumac::coefficient(a)));

  const auto b = sumac::load_vector(matrix_free, sumac::load(1));
  auto u = matrix_free.create_vector();
  sumac::CG cg({/*relative_tolerance=*/1e-12});
  cg.solve(A, u, b, sumac::Jacobi(A.diagonal())).require_success();

  // Entry i of u.copy_to_host() is deal.II's DoF sumac::dealii_indices(space)[i].
  const double norm = sumac::l2_norm(space, u);
  sumac::write_vtu("own_dof_handler.vtu", space.mesh(), {{"u", space, u}});
  if (runtime.is_root()) fmt::print("L2 norm: {:.12f}\n", norm);
}
