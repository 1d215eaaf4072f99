#pragma once

// The one place that includes Kokkos.

#if defined(DEAL_II_VERSION_MAJOR) && !defined(SUMAC_ALLOW_DEALII_WITH_KOKKOS)
#error \
    "This file includes both deal.II and sumac's kernel headers, which breaks as soon as the \
two use different builds of Kokkos. Move the deal.II code to a file of its own, or define \
SUMAC_ALLOW_DEALII_WITH_KOKKOS if both use the same Kokkos."
#endif

// This catches deal.II included after this header. The compiler's error quotes the pragma's line.
#ifndef SUMAC_ALLOW_DEALII_WITH_KOKKOS
#pragma GCC poison DEAL_II_PACKAGE_NAME  // sumac: include deal.II in a file without kernels.
#endif

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "sumac/base/macros.h"

namespace sumac {

/// Where kernels run, and where vectors live.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

/// Whether kernels run on a GPU. That holds with unified memory too, which the host can reach.
inline constexpr bool on_gpu = !std::is_same_v<ExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

}  // namespace sumac
