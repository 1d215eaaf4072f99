// A program that starts MPI and Kokkos itself, and lets all ranks but the first solve a problem.
// It does so before it starts PETSc, and again after that.

#include <petscsys.h>
#include <sumac/sumac.h>

#include <csignal>
#include <cstdlib>

namespace {

/// The error of a solution that lies in the space.
double solve(MPI_Comm comm) {
  const auto mesh = sumac::Mesh<2>::box({0, 0}, {1, 1}, {32, 32}, {}, comm);
  const sumac::FunctionSpace<2> space(mesh, 1, sumac::dirichlet_everywhere());
  const sumac::MatrixFree<sumac::Element<2, 1>> matrix_free(space);
  const sumac::Operator A(matrix_free, sumac::laplace());
  const auto exact = [](const sumac::Point<2>& x) { return x[0] * x[1]; };
  auto u = matrix_free.create_vector();
  auto du = matrix_free.create_vector();
  auto Au = matrix_free.create_vector();
  sumac::set_dirichlet_values(space, {}, exact, u);
  A.vmult_plain(Au, u);

  sumac::MultigridOptions algebraic;
  algebraic.max_direct_dofs = 0;
  const sumac::Multigrid multigrid(algebraic, matrix_free, sumac::laplace());
  sumac::CG().solve(A, du, Au, multigrid).require_success();
  u.add(-1, du);
  return sumac::l2_error(space, u, exact);
}

auto handler_of(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const bool takes_part = sumac::mpi::rank(MPI_COMM_WORLD) > 0;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : 1, 0, &part);
  // If sumac's use of PETSc saw this option, it would fail.
  setenv("PETSC_OPTIONS", "-pc_gamg_type unknown -options_left 0", 1);
  const auto handler = handler_of(SIGSEGV);
  bool is_well = true;
  if (takes_part) {
    const sumac::Runtime leaves_both_running(argc, argv, part);
    is_well &= solve(part) < 1e-9;
    is_well &= !PetscInitializeCalled && !PetscFinalizeCalled && handler_of(SIGSEGV) == handler;
    MPI_Errhandler on_error = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(MPI_COMM_SELF, &on_error);
    is_well &= on_error == MPI_ERRORS_ARE_FATAL;
    MPI_Errhandler_free(&on_error);
  }

  PetscInitializeNoArguments();
  if (takes_part) {
    const sumac::Runtime leaves_all_running(argc, argv, part);
    is_well &= solve(part) < 1e-9;
  }
  PetscBool has_option = PETSC_FALSE;
  PetscOptionsHasName(nullptr, nullptr, "-pc_gamg_type", &has_option);
  is_well &= has_option && PETSC_COMM_WORLD == MPI_COMM_WORLD && Kokkos::is_initialized();
  PetscFinalize();
  MPI_Comm_free(&part);
  Kokkos::finalize();
  MPI_Finalize();
  return is_well ? 0 : 1;
}
