# This folder also builds on its own, against an installed sumac.
if(NOT TARGET sumac::sumac)
  cmake_minimum_required(VERSION 3.22)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug or Release")
  project(sumac_examples LANGUAGES CXX)
  find_package(sumac REQUIRED)
endif()

function(add_example name)
  add_executable(example-${name} ${ARGN})
  target_link_libraries(example-${name} PRIVATE sumac::sumac)
  target_compile_definitions(example-${name} PRIVATE
                             EXAMPLE_MESHES="${CMAKE_CURRENT_SOURCE_DIR}/meshes")
endfunction()

add_example(heat heat.cc)
add_example(poisson poisson.cc)
add_example(nonlinear_poisson nonlinear_poisson.cc)
add_example(plate plate.cc)
add_example(elasticity elasticity.cc)
add_example(neo_hookean neo_hookean.cc)
add_example(thermo_elasticity thermo_elasticity.cc)
add_example(plasticity plasticity.cc)
add_example(stokes stokes.cc)
add_example(heated_cavity heated_cavity.cc)
add_example(euler euler.cc)
add_example(impact impact.cc)
add_example(stirring stirring.cc)
add_example(consolidation consolidation.cc)
add_example(helmholtz helmholtz.cc)
add_example(advection advection.cc)
add_example(interior_penalty interior_penalty.cc)
add_example(adaptivity adaptivity.cc)
add_example(eigenvalues eigenvalues.cc)

# Within sumac's own build, the first example need not wait for the whole library.
if(TARGET sumac_core)
  set_target_properties(example-poisson PROPERTIES LINK_LIBRARIES sumac_core)
endif()

# Files with deal.II go into a shared library of their own, apart from the Kokkos of the kernels.
add_library(own_dof_handler_space SHARED own_dof_handler/space.cc)
target_link_libraries(own_dof_handler_space PRIVATE sumac::dealii)
add_example(own_dof_handler own_dof_handler/main.cc)
target_link_libraries(example-own_dof_handler PRIVATE own_dof_handler_space)

# PETSc has no CMake package. It must be the one that sumac loads, which sumac's own build has found.
set(petsc_hints $ENV{PETSC_DIR} $ENV{PETSC_DIR}/$ENV{PETSC_ARCH})
find_path(PETSC_INCLUDE_DIR petscksp.h HINTS ${petsc_hints} PATH_SUFFIXES include petsc)
find_path(PETSC_CONFIG_INCLUDE_DIR petscconf.h HINTS ${petsc_hints} PATH_SUFFIXES include petsc)
find_library(PETSC_LIBRARY NAMES petsc_real petsc NAMES_PER_DIR
             HINTS ${PETSC_CONFIG_INCLUDE_DIR}/../lib)
if(PETSC_INCLUDE_DIR AND PETSC_CONFIG_INCLUDE_DIR AND PETSC_LIBRARY)
  add_example(petsc petsc.cc)
  target_include_directories(example-petsc SYSTEM PRIVATE ${PETSC_INCLUDE_DIR}
                                                          ${PETSC_CONFIG_INCLUDE_DIR})
  target_link_libraries(example-petsc PRIVATE ${PETSC_LIBRARY})
else()
  message(STATUS "Skipping example-petsc, as PETSc was not found. Set PETSC_DIR and PETSC_ARCH.")
endif()
