#pragma once

#include <mpi.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "sumac/base/detail/kokkos.h"

namespace sumac::detail {

#ifdef OMPI_HAVE_MPI_EXT_CUDA
/// Open MPI 4 reports the CUDA support that it was built with, even if that has been switched off,
/// as some distributions do by default.
inline bool open_mpi_has_cuda_switched_off() {
  // Open MPI makes the thread level of its tool interface that of the whole process.
  int thread_level = 0;
  MPI_Query_thread(&thread_level);
  int unused = 0;
  if (MPI_T_init_thread(thread_level, &unused) != MPI_SUCCESS) return false;
  int index = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  bool is_off = false;
  if (MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &unused) == MPI_SUCCESS) {
    int value = 0;  // Wide enough for a bool, too.
    is_off = MPI_T_cvar_read(handle, &value) == MPI_SUCCESS && value == 0;
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return is_off;
}
#endif

/// Asks MPI at run time, since the library that runs need not be the one that we were compiled
/// with.
inline bool mpi_takes_cuda_pointers() {
#if defined(OMPI_HAVE_MPI_EXT_CUDA)
  return MPIX_Query_cuda_support() == 1 && !open_mpi_has_cuda_switched_off();
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH has MPIX_Query_cuda_support too, but in version 3.4 that fails an assertion.
  int is_supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported) == MPI_SUCCESS &&
         is_supported != 0;
#else
  return false;
#endif
}

/// Whether MPI takes pointers into the memory that kernels use.
inline bool mpi_reaches_device() {
#ifdef KOKKOS_ENABLE_CUDA
  static const bool reaches = mpi_takes_cuda_pointers();
  return reaches;
#else
  return !on_gpu;
#endif
}

}  // namespace sumac::detail
