// A program that starts MPI and Kokkos itself, and lets all ranks but the first use each part of
// sumac that communicates. It does so before it starts PETSc, and again after that.
// Usage: test-host-program MESH

#include <petscsys.h>
#include <sumac/sumac.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "linalg/gpu_aware_mpi.h"
#include "multigrid/factorization.h"
#include "support/wildcard_receive.h"

namespace {

using Space = sumac::FunctionSpace<2>;
using Vector = sumac::Vector<double>;
/// Keeps objects of any type alive.
using LiveObjects = std::vector<std::shared_ptr<const void>>;

int n_failures = 0;

void expect(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It is not true that %s.\n", claim);
  ++n_failures;
}

template <class T, class... Arguments>
T& make_live(LiveObjects& live, const Arguments&... arguments) {
  const auto object = std::make_shared<T>(arguments...);
  live.push_back(object);
  return *object;
}

/// The solution is x y, which lies in the space.
Vector solve(const Space& space, LiveObjects& live) {
  const auto& matrix_free = make_live<sumac::MatrixFree<sumac::Element<2, 1>>>(live, space);
  const sumac::Operator A(matrix_free, sumac::laplace());
  const auto exact = [](const sumac::Point<2>& x) { return x[0] * x[1]; };
  auto u = matrix_free.create_vector();
  auto du = matrix_free.create_vector();
  auto Au = matrix_free.create_vector();
  sumac::set_dirichlet_values(space, {}, exact, u);
  A.vmult_plain(Au, u);

  sumac::MultigridOptions algebraic;
  algebraic.max_direct_dofs = 0;
  const sumac::Log log;
  const auto form = sumac::laplace();
  const auto& multigrid = make_live<sumac::Multigrid>(live, algebraic, matrix_free, form);
  expect(log.event("aggregation").count > 0, "PETSc has made levels");
  sumac::CG().solve(A, du, Au, multigrid).require_success();
  u.add(-1, du);
  expect(sumac::l2_error(space, u, exact) < 1e-9, "multigrid solves");
  return u;
}

void adapt_and_save(const Space& coarse, Vector& u, LiveObjects& live) {
  MPI_Comm comm = coarse.mesh().communicator();
  std::vector<sumac::Mark> marks(sumac::kelly_indicator(coarse, u).size());
  std::fill_n(marks.begin(), marks.size() / 2, sumac::Mark::refine);
  const Space adapted = sumac::adapt(coarse, marks, u);
  const Space& space = make_live<Space>(live, adapted);
  const sumac::PointEvaluator<2> points(space.mesh(), {{0.3, 0.1}, {0.6, 0.9}});
  expect(std::abs(points.evaluate(space, u).value(1) - 0.54) < 1e-8, "adapting keeps u");

  sumac::write_vtu("host_program.vtu", space.mesh(), {{"u", space, u}});
  sumac::save_checkpoint("host_program.h5", space.mesh(), {{"u", space, u}});
  const auto& checkpoint = make_live<sumac::Checkpoint>(live, "host_program.h5", comm);
  expect(checkpoint.mesh<2>().n_cells() == space.mesh().n_cells(), "the mesh comes back");
}

void factorize_together(MPI_Comm comm, LiveObjects& live) {
  const sumac::IndexMap map(comm, 1);
  const std::size_t starts[] = {0, 1};
  const sumac::LocalIndex column = 0;
  const double diagonal = 2;
  sumac::detail::FactorizationOptions options;
  options.most_gathered_entries = 0;
  const sumac::detail::MatrixShare matrix{&map, 1, starts, &column, &diagonal};
  double x = 6;
  make_live<sumac::detail::Factorization>(live, matrix, options).solve(&x);
  expect(std::abs(x - 3) < 1e-14, "MUMPS solves");
}

void transpose(MPI_Comm comm, LiveObjects& live) {
  const sumac::ProcessGrid grid(1, sumac::mpi::size(comm), comm);
  auto& transposer = make_live<sumac::Transposer<double>>(live, grid, 4, 2);
  auto columns = transposer.create_columns_rows_block(2);
  transposer.to_columns_rows(columns, transposer.create_linear_algebra_block(2));
}

/// Works on a communicator of its own, which it frees before the objects that it returns.
LiveObjects use_each_part(MPI_Comm ranks, const char* mesh_file) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(ranks, &comm);
  sumac::testing::WildcardReceive receive(comm);
  LiveObjects live;
  sumac::Mesh<2>::read(mesh_file, comm).refine();
  auto mesh = sumac::Mesh<2>::box({0, 0}, {1, 1}, {21, 21}, {}, comm);
  mesh.refine();
  const Space space(mesh, 1, sumac::dirichlet_everywhere());
  expect(space.mesh().communicator() == comm, "a mesh returns the communicator that it was given");
  Vector u = solve(space, live);
  adapt_and_save(space, u, live);
  factorize_together(comm, live);
  transpose(comm, live);
  expect(receive.ends_empty(), "the program's receive gets no message of sumac's");
  MPI_Comm_free(&comm);
  return live;
}

/// MPI reuses the Fortran handles of freed communicators, so this grows with those that are lost.
int highest_handle_of_new_communicators() {
  std::vector<MPI_Comm> comms(100);
  int highest = 0;
  for (MPI_Comm& comm : comms) {
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    highest = std::max(highest, MPI_Comm_c2f(comm) & 0xffff);
  }
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
  return highest;
}

auto handler_of(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

void use_without_petsc(MPI_Comm part, const char* mesh_file) {
  const auto handler = handler_of(SIGSEGV);
  use_each_part(part, mesh_file);
  expect(!PetscInitializeCalled && !PetscFinalizeCalled, "PETSc looks unused");
  expect(handler_of(SIGSEGV) == handler, "the signal handler stays");
  MPI_Errhandler on_error = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_SELF, &on_error);
  expect(on_error == MPI_ERRORS_ARE_FATAL, "MPI's error handler stays");
  MPI_Errhandler_free(&on_error);

  const int highest = highest_handle_of_new_communicators();
  use_each_part(part, mesh_file);
  expect(highest_handle_of_new_communicators() == highest, "no communicator is lost");
}

void ask_for_cuda_support() {
  int before = 0;
  int after = 0;
  MPI_Query_thread(&before);
  sumac::detail::mpi_takes_cuda_pointers();
#ifdef OMPI_HAVE_MPI_EXT_CUDA
  sumac::detail::open_mpi_has_cuda_switched_off();
#endif
  MPI_Query_thread(&after);
  expect(after == before, "the thread level stays");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int thread_level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &thread_level);
  Kokkos::initialize(argc, argv);
  ask_for_cuda_support();
  sumac::testing::WildcardReceive receive(MPI_COMM_WORLD);
  const bool takes_part = sumac::mpi::rank(MPI_COMM_WORLD) > 0;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : 1, 0, &part);
  // If sumac's use of PETSc saw these options, it would fail.
  setenv("PETSC_OPTIONS",
         "-pc_gamg_type unknown -mat_type unknown -vec_type unknown -options_left 0", 1);
  if (takes_part) {
    const sumac::Runtime leaves_both_running(argc, argv, part);
    use_without_petsc(part, argv[1]);
  }
  expect(receive.ends_empty(), "no message comes on MPI_COMM_WORLD");

  PetscInitializeNoArguments();
  LiveObjects outlives_mpi;
  if (takes_part) {
    const sumac::Runtime leaves_all_running(argc, argv, part);
    outlives_mpi = use_each_part(part, argv[1]);
  }
  PetscBool has_option = PETSC_FALSE;
  PetscOptionsHasName(nullptr, nullptr, "-pc_gamg_type", &has_option);
  expect(has_option && PETSC_COMM_WORLD == MPI_COMM_WORLD, "PETSc keeps its state");
  expect(Kokkos::is_initialized(), "Kokkos still runs");
  PetscFinalize();
  MPI_Comm_free(&part);
  MPI_Finalize();
  outlives_mpi.clear();
  Kokkos::finalize();
  return n_failures == 0 ? 0 : 1;
}
