# deal.II may be built on another Kokkos than ours, so each is wrapped in a target of its own, and
# no target links both. See "The wall" in doc/architecture.md.

# sumacDependencies.cmake.in finds these three again for the users of an installed copy.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
set(CMAKE_CXX_EXTENSIONS OFF)  # Kokkos would force this, with a warning.
find_package(Kokkos 3.4 REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/mend_kokkos_target.cmake)

find_package(deal.II 9.4 REQUIRED)
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY deflate HINTS ${LIBDEFLATE_INCLUDE_DIR}/../lib REQUIRED)
message(STATUS "sumac: Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}), deal.II ${DEAL_II_VERSION}")

# From 9.5 on, deal.II describes itself by targets alone.
if(TARGET dealii::dealii_release)
  get_target_property(dealii_parts dealii::dealii_release INTERFACE_LINK_LIBRARIES)
  foreach(part dealii::dealii_release ${dealii_parts})
    get_property(folders TARGET ${part} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    get_property(definitions TARGET ${part} PROPERTY INTERFACE_COMPILE_DEFINITIONS)
    get_property(libraries TARGET ${part} PROPERTY INTERFACE_LINK_LIBRARIES)
    if(part STREQUAL dealii::dealii_release)
      get_target_property(DEAL_II_LIBRARIES_RELEASE ${part} LOCATION)
    else()
      list(APPEND DEAL_II_LIBRARIES_RELEASE ${libraries})
      list(APPEND DEAL_II_USER_DEFINITIONS ${definitions})
    endif()
    list(APPEND DEAL_II_INCLUDE_DIRS ${folders})
  endforeach()
  get_property(dealii_standard TARGET dealii::dealii_release PROPERTY INTERFACE_COMPILE_FEATURES)
elseif(DEAL_II_CXX_FLAGS MATCHES "-std=[a-z]+[+][+]2[0a]")
  set(dealii_standard cxx_std_20)
endif()

# deal.II's own target would also bring its optimization and linker flags.
add_library(sumac_dealii INTERFACE)
target_include_directories(sumac_dealii SYSTEM INTERFACE ${DEAL_II_INCLUDE_DIRS})
target_compile_definitions(sumac_dealii INTERFACE ${DEAL_II_USER_DEFINITIONS})
# Its headers need the C++ standard that it was configured with.
target_compile_features(sumac_dealii INTERFACE cxx_std_17 ${dealii_standard})
# Naming all that deal.II loads makes a link take a minute, and a shared library can do without.
list(GET DEAL_II_LIBRARIES_RELEASE 0 dealii_library)
target_link_libraries(sumac_dealii INTERFACE ${dealii_library} MPI::MPI_CXX)

# Neither PETSc nor MUMPS comes with a CMake package. They must be those that deal.II loads, if any.
set(petsc_hints ${DEAL_II_INCLUDE_DIRS} $ENV{PETSC_DIR}/include
                $ENV{PETSC_DIR}/$ENV{PETSC_ARCH}/include)
find_path(PETSC_INCLUDE_DIR petscksp.h HINTS ${petsc_hints} PATH_SUFFIXES petsc REQUIRED)
find_path(PETSC_CONFIG_INCLUDE_DIR petscconf.h HINTS ${petsc_hints} PATH_SUFFIXES petsc REQUIRED)
find_library(PETSC_LIBRARY NAMES petsc_real petsc NAMES_PER_DIR
             HINTS ${PETSC_CONFIG_INCLUDE_DIR}/../lib REQUIRED)
find_path(MUMPS_INCLUDE_DIR dmumps_c.h HINTS ${petsc_hints} REQUIRED)
find_library(MUMPS_LIBRARY dmumps HINTS ${MUMPS_INCLUDE_DIR}/../lib REQUIRED)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "sumac needs an HDF5 with MPI, such as Debian's libhdf5-mpi-dev. Set HDF5_ROOT.")
endif()

# The generic names let the system choose the implementation, which all these libraries then share.
if(NOT DEFINED BLA_VENDOR AND NOT DEFINED ENV{BLA_VENDOR})
  set(BLA_VENDOR Generic)
  find_package(LAPACK QUIET)
  unset(BLA_VENDOR)
endif()
if(NOT LAPACK_FOUND)
  find_package(LAPACK REQUIRED)
endif()
