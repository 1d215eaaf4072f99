#include "run/memory.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "sumac/base/error.h"
#include "sumac/base/kokkos.h"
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

void require_memory(const Problem& problem, const MeshSize& mesh) {
  const int n_ranks = mpi::size(MPI_COMM_WORLD);
  const MemoryNeeds needs = memory_needs(problem, mesh);
  const auto require = [&](double needed, double present, const char* kind, double of_gmres) {
    if (needed > present)
      throw InputError(fmt::format(
          "{}: {:.3g} cells of degree {} need about {:.3g} GB of {} on each rank, which has "
          "{:.3g} GB. Lower {}the refinements or the degree, or use more machines.",
          problem.path, mesh.n_cells, problem.degree, 1e-9 * needed, kind, 1e-9 * present,
          of_gmres / n_ranks > needed / 3 ? "GMRES's restart, " : ""));
  };
  // Most of the program is libraries, which the ranks of a machine share.
  const double program = 50e6 + 130e6 / n_ranks;
  require(program + (needs.on_host + (on_gpu ? 0 : needs.on_device)) / n_ranks, host_bytes(),
          "memory", on_gpu ? 0 : needs.of_gmres);
  if (on_gpu)
    require(needs.on_device / n_ranks, mpi::min(MPI_COMM_WORLD, gpu_bytes()), "GPU memory",
            needs.of_gmres);
}

}  // namespace sumac::cli
