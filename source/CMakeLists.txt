# sumac_host holds all that is free of Kokkos. It is shared, which keeps deal.II and its
# dependencies off the link line of a program.
add_library(sumac_host SHARED)
target_include_directories(sumac_host PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(sumac_host PUBLIC cxx_std_17)
target_link_libraries(sumac_host PUBLIC MPI::MPI_CXX fmt::fmt PRIVATE sumac_dealii)

# What a user's own deal.II files link, in place of sumac::sumac.
add_library(sumac_with_dealii INTERFACE)
add_library(sumac::dealii ALIAS sumac_with_dealii)
target_link_libraries(sumac_with_dealii INTERFACE sumac_host sumac_dealii)

# sumac holds all that runs on the device. It is static, because Kokkos may be, and a program must
# not end up with two copies of that.
add_library(sumac STATIC)
add_library(sumac::sumac ALIAS sumac)
target_link_libraries(sumac PUBLIC sumac_host Kokkos::kokkos)
target_compile_options(sumac PUBLIC -march=${SUMAC_ARCH} -ffp-contract=fast -fno-math-errno)
if(NOT "CUDA" IN_LIST Kokkos_DEVICES)
  # Left alone, GCC copies tensors of SIMD packs through memory, and does not interleave the
  # independent chains of a point's arithmetic. Kernels on straight cells lose a quarter to that.
  target_compile_options(sumac PUBLIC
    "$<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=1024;-fschedule-insns;-fsched-pressure>")
endif()
target_link_options(sumac INTERFACE LINKER:--version-script=${SUMAC_VERSION_SCRIPT})

add_subdirectory(base)
add_subdirectory(discretization)
add_subdirectory(linalg)
add_subdirectory(solvers)
add_subdirectory(matrix_free)
add_subdirectory(fields)
add_subdirectory(operators)
add_subdirectory(multigrid)
add_subdirectory(cli)
