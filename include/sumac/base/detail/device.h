#pragma once

// The few instructions that Kokkos does not offer, or not at full speed.

#include <cstdint>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/error.h"

#ifndef KOKKOS_ENABLE_CUDA
static_assert(!sumac::on_gpu, "sumac: CUDA is the only GPU back end");
#endif

namespace sumac::detail {

/// The bytes of shared memory on one multiprocessor of a GPU, or a lower bound.
#if defined(KOKKOS_ARCH_HOPPER)
inline constexpr int shared_memory_per_multiprocessor = 228 * 1024;
#elif defined(KOKKOS_ARCH_AMPERE80)
inline constexpr int shared_memory_per_multiprocessor = 164 * 1024;
#else
inline constexpr int shared_memory_per_multiprocessor = 64 * 1024;
#endif

/// Tells the compiler that `pointer` lies in a GPU's shared memory, which it cannot see through
/// Kokkos, so that it emits the short instructions for that memory.
SUMAC_FUNCTION void assume_shared_memory([[maybe_unused]] const void* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(pointer));
#endif
}

/// Whether `pointer` lies on the stack of a GPU thread.
SUMAC_FUNCTION bool is_thread_local([[maybe_unused]] const void* pointer) {
#ifdef __CUDA_ARCH__
  return __isLocal(pointer);
#else
  return false;
#endif
}

/// Loads a value that no thread of the running kernel writes.
template <class T>
SUMAC_FUNCTION T load_constant(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

/// Adds atomically, without waiting for the old value.
template <class T>
SUMAC_FUNCTION void atomic_add(T* address, T value) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
  atomicAdd(address, value);
#else
  Kokkos::atomic_add(address, value);
#endif
}

/// Waits for the threads of a GPU team.
SUMAC_FUNCTION void team_barrier() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

/// Kokkos starts one block for each team, yet wraps the team in a loop over the league. The
/// compiler hoists all that it can out of that loop, and runs out of registers. This ends the
/// thread, and so shows it that there is no loop.
SUMAC_FUNCTION void end_team([[maybe_unused]] unsigned league_size) {
#ifdef __CUDA_ARCH__
  if (gridDim.x < league_size) __trap();
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}

/// Starts to move a block into a GPU's L2 cache.
SUMAC_FUNCTION void prefetch_block([[maybe_unused]] const void* begin,
                                   [[maybe_unused]] unsigned bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  const auto aligned = reinterpret_cast<std::uintptr_t>(begin) & ~std::uintptr_t{15};
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(aligned), "r"(bytes & ~15U));
#endif
}

inline constexpr std::size_t cache_line_bytes = 64;

SUMAC_FUNCTION std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Starts to move a cache line into a CPU's L2 cache. The address need not be valid.
SUMAC_FUNCTION void prefetch_line([[maybe_unused]] std::uintptr_t address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
#endif
}

/// This function stays out of line, or a kernel would inline the throw at each of its checks.
[[noreturn, gnu::cold, gnu::noinline]] inline void throw_usage_error(const char* message) {
  throw UsageError(message);
}

/// Ends a kernel that was misused. A GPU cannot throw, so there it ends the program.
SUMAC_FUNCTION void refuse(const char* message) {
#ifdef __CUDA_ARCH__
  Kokkos::abort(message);
#else
  throw_usage_error(message);
#endif
}

}  // namespace sumac::detail
