#include "sumac/base/runtime.h"

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/mpi.h"

namespace sumac {

Runtime::Runtime(int& argc, char**& argv) {
  int mpi_runs = 0;
  MPI_Initialized(&mpi_runs);
  owns_mpi_ = mpi_runs == 0;
  if (owns_mpi_) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  }
  is_root_ = mpi::rank(MPI_COMM_WORLD) == 0;
  owns_kokkos_ = !Kokkos::is_initialized();
  if (owns_kokkos_) Kokkos::initialize(argc, argv);
}

Runtime::~Runtime() {
  if (owns_kokkos_) Kokkos::finalize();
  if (owns_mpi_) MPI_Finalize();
}

}  // namespace sumac
