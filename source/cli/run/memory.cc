#include "run/memory.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

/// This rank's share of the machine's memory, or of its control group's.
double own_host_bytes() {
  double bytes = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  bytes /= mpi::size(machine);
  MPI_Comm_free(&machine);
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return std::min(bytes, static_cast<double>(limit.rlim_cur));
}

double gpu_bytes() {
  std::size_t total = 0;
#ifdef KOKKOS_ENABLE_CUDA
  std::size_t unused = 0;
  cudaMemGetInfo(&unused, &total);
#endif
  return total;
}

}  // namespace

double host_bytes() { return mpi::min(MPI_COMM_WORLD, own_host_bytes()); }

void require_memory(const Problem& problem, int dim, double n_cells) {
  const int n_copies = problem.eigen ? problem.eigen->n_columns : 1;
  const double cells_here = n_cells * n_copies / mpi::size(MPI_COMM_WORLD);
  const double points = cells_here * std::pow(problem.degree + 1, dim);
  const double dofs =
      cells_here * std::pow(problem.degree, dim) * (problem.is_elasticity ? dim : 1);
  // Constant coefficients store nothing at the points, which leaves an index for each. CG has six
  // vectors with those of the problem, and multigrid's finest level at least four in float.
  const double n_vectors = 6 + (problem.solver.preconditioner == SolverInput::multigrid ? 2 : 0) +
                           (problem.eigen ? 9.0 * problem.eigen->count / n_copies : 0);
  const double on_device = sizeof(std::int32_t) * points + sizeof(double) * n_vectors * dofs;
  const double vertices = sizeof(double) * dim * std::ldexp(cells_here, dim);
  const double on_host = vertices + dofs + (on_gpu ? 0 : on_device);

  const auto require = [&](double needed, double present, const char* kind) {
    present = mpi::min(MPI_COMM_WORLD, present);
    if (needed > present)
      throw InputError(fmt::format(
          "{}: {:.3g} cells of degree {} need at least {:.3g} GB of {} on each rank, which has "
          "{:.3g} GB. Lower the refinements or the degree, or use more machines.",
          problem.path, n_cells, problem.degree, 1e-9 * needed, kind, 1e-9 * present));
  };
  require(on_host, host_bytes(), "memory");
  if (on_gpu) require(on_device, gpu_bytes(), "GPU memory");
}

}  // namespace sumac::cli
