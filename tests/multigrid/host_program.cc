// A program that starts MPI and Kokkos itself, and lets all ranks but the first solve a problem.

#include <sumac/sumac.h>

namespace {

/// The error of a solution that lies in the space.
double solve(MPI_Comm comm) {
  auto mesh = sumac::Mesh<2>::cube(comm);
  mesh.refine(5);
  const sumac::FunctionSpace<2> space(mesh, 1, sumac::dirichlet_everywhere());
  const sumac::MatrixFree<sumac::Element<2, 1>> matrix_free(space);
  const sumac::Operator A(matrix_free, sumac::laplace());
  const auto exact = [](const sumac::Point<2>& x) { return x[0] * x[1]; };
  auto u = matrix_free.create_vector();
  auto du = matrix_free.create_vector();
  auto Au = matrix_free.create_vector();
  sumac::set_dirichlet_values(space, {}, exact, u);
  A.vmult_plain(Au, u);

  sumac::MultigridOptions with_hypre;
  with_hypre.max_direct_dofs = 0;
  const sumac::Multigrid multigrid(with_hypre, matrix_free, sumac::laplace());
  sumac::CG().solve(A, du, Au, multigrid).require_success();
  u.add(-1, du);
  return sumac::l2_error(space, u, exact);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const bool takes_part = sumac::mpi::rank(MPI_COMM_WORLD) > 0;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : 1, 0, &part);
  double error = 0;
  if (takes_part) {
    const sumac::Runtime leaves_both_running(argc, argv, part);
    error = solve(part);
  }
  const bool is_well = error < 1e-9 && Kokkos::is_initialized();
  MPI_Comm_free(&part);
  Kokkos::finalize();
  MPI_Finalize();
  return is_well ? 0 : 1;
}
