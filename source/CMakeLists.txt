# sumac_host holds all that is free of Kokkos and deal.II. It is shared, which keeps PETSc and its
# other dependencies off the link line of a program.
add_library(sumac_host SHARED)
target_include_directories(sumac_host PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(sumac_host PUBLIC cxx_std_17)
target_link_libraries(sumac_host PUBLIC MPI::MPI_CXX fmt::fmt)
# None of it runs per iteration, and -O3 would only make it slower to compile.
target_compile_options(sumac_host PRIVATE $<$<CONFIG:Release>:-O2>)

# What a user's own deal.II files link, in place of sumac::sumac. Other programs start without
# deal.II, whose hundred libraries take half a second to load.
add_library(sumac_with_dealii SHARED)
add_library(sumac::dealii ALIAS sumac_with_dealii)
target_link_libraries(sumac_with_dealii PUBLIC sumac_host sumac_dealii)
target_compile_options(sumac_with_dealii PRIVATE $<$<CONFIG:Release>:-O2>)

# The part of sumac that a kernel with a Krylov solver needs. The quick start builds no more.
add_library(sumac_core OBJECT)
target_link_libraries(sumac_core PUBLIC sumac_host sumac_kernel_flags Kokkos::kokkos)
target_link_options(sumac_core INTERFACE $<TARGET_PROPERTY:sumac,INTERFACE_LINK_OPTIONS>)

# sumac holds all that runs on the device. It is static, because Kokkos may be, and a program must
# not end up with two copies of that.
add_library(sumac STATIC $<TARGET_OBJECTS:sumac_core>)
add_library(sumac::sumac ALIAS sumac)
target_link_libraries(sumac PUBLIC sumac_host sumac_kernel_flags Kokkos::kokkos)

# An old fmt turns constexpr off under nvcc, although in C++20 it cannot compile without.
if("CUDA" IN_LIST Kokkos_DEVICES AND fmt_VERSION VERSION_LESS 10.1)
  target_compile_definitions(sumac_kernel_flags INTERFACE FMT_USE_CONSTEXPR=1)
endif()

# A static Kokkos becomes part of the user's binary, which must not export it. A shared one that is
# a part of Trilinos may have no target of this name.
if(TARGET Kokkos::kokkoscore)
  get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
endif()
if(NOT kokkos_type STREQUAL SHARED_LIBRARY AND NOT Kokkos_BUILD_SHARED_LIBS)
  set(in_tree $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/contrib/cmake>)
  set(installed $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/cmake/sumac>)
  target_link_options(sumac INTERFACE
                      LINKER:--version-script=${in_tree}${installed}/private_kokkos.map)
endif()

add_subdirectory(base)
add_subdirectory(mesh)
add_subdirectory(space)
add_subdirectory(linalg)
add_subdirectory(matrix_free)
add_subdirectory(fields)
add_subdirectory(io)
add_subdirectory(operators)
add_subdirectory(physics)
add_subdirectory(elements)
add_subdirectory(solvers)
add_subdirectory(multigrid)
add_subdirectory(problems)
if(SUMAC_BUILD_COMMAND OR SUMAC_BUILD_TESTS)
  add_subdirectory(cli)
  add_subdirectory(bench)
endif()
