#pragma once

/// \def SUMAC_FUNCTION
/// Marks a function that a kernel calls, so that it is compiled for the device and inlined.
#if defined(__CUDACC__)
#define SUMAC_FUNCTION __host__ __device__ __forceinline__
#elif defined(__clang__) && !defined(SUMAC_UNTUNED_KERNELS)
#define SUMAC_FUNCTION inline __attribute__((always_inline))
#else
// GCC inlines a whole kernel into its launch, and stops doing so at an always_inline.
#define SUMAC_FUNCTION inline
#endif

/// \cond INTERNAL
// Most of sumac's tests define SUMAC_UNTUNED_KERNELS. Kernels for a CPU are then neither inlined
// nor unrolled by force, which halves the time that they take to compile.

/// Inlines all that a function calls.
#ifdef SUMAC_UNTUNED_KERNELS
#define SUMAC_FLATTEN
#else
#define SUMAC_FLATTEN [[gnu::flatten]]
#endif

/// Unrolls the next loop, so that the small arrays that it indexes can live in registers.
#if defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(SUMAC_UNTUNED_KERNELS))
#define SUMAC_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(SUMAC_UNTUNED_KERNELS)
#define SUMAC_UNROLL
#else
#define SUMAC_UNROLL _Pragma("GCC unroll 18")
#endif

/// Unrolls a long loop over a table of constants, which the compiler then folds.
#if defined(__CUDACC__) || defined(__clang__) || defined(SUMAC_UNTUNED_KERNELS)
#define SUMAC_UNROLL_FULLY SUMAC_UNROLL
#else
#define SUMAC_UNROLL_FULLY _Pragma("GCC unroll 512")
#endif

/// Unrolls a loop with a long body on a GPU only. On a CPU its arrays are in memory anyway.
#if defined(__CUDA_ARCH__)
#define SUMAC_UNROLL_ON_GPU _Pragma("unroll")
#elif defined(__CUDACC__)
#define SUMAC_UNROLL_ON_GPU
#else
#define SUMAC_UNROLL_ON_GPU _Pragma("GCC unroll 1")
#endif

/// Forbids unrolling a loop whose body is too costly to compile more than once.
#if defined(__CUDA_ARCH__)
#define SUMAC_NO_UNROLL _Pragma("unroll 1")
#else
#define SUMAC_NO_UNROLL SUMAC_UNROLL_ON_GPU
#endif
/// \endcond
