# What a program that uses sumac needs, too.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
set(CMAKE_CXX_EXTENSIONS OFF)  # Kokkos would force this, with a warning.
find_package(Kokkos 3.4 REQUIRED)
if(Kokkos_INCLUDE_DIRS)
  # Debian's Kokkos, a part of Trilinos, names an include folder that does not exist.
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
                                                  "${Kokkos_INCLUDE_DIRS}")
endif()
