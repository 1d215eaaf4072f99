# This folder also configures on its own, against an installed sumac.
cmake_minimum_required(VERSION 3.22)
if(NOT TARGET sumac::sumac)
  project(sumac_examples LANGUAGES C CXX)
  find_package(sumac REQUIRED)
endif()

function(add_example name)
  add_executable(example-${name} ${ARGN})
  target_link_libraries(example-${name} PRIVATE sumac::sumac)
  target_compile_definitions(example-${name} PRIVATE
                             EXAMPLE_MESHES="${CMAKE_CURRENT_SOURCE_DIR}/meshes")
endfunction()

add_example(poisson poisson.cc)
add_example(nonlinear_poisson nonlinear_poisson.cc)
add_example(plate plate.cc)
add_example(elasticity elasticity.cc)
add_example(neo_hookean neo_hookean.cc)
add_example(helmholtz helmholtz.cc)
add_example(adaptivity adaptivity.cc)
add_example(eigenvalues eigenvalues.cc)
