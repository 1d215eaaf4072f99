#pragma once

#include <mpi.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "sumac/base/detail/kokkos.h"

namespace sumac::detail {

/// Whether MPI takes pointers into the memory that kernels use. The library that runs need not be
/// the one that we were compiled with, so only its own answer counts.
inline bool mpi_reaches_device() {
#if defined(KOKKOS_ENABLE_CUDA) && \
    (defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA))
  return MPIX_Query_cuda_support() == 1;
#else
  return !on_gpu;
#endif
}

}  // namespace sumac::detail
