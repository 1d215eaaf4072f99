# A user's project, which must not suffer from what sumac's package sets or passes on.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

function(expect_a_quiet_failure missing)
  set(CMAKE_DISABLE_FIND_PACKAGE_${missing} ON)
  set(CMAKE_CXX_EXTENSIONS ON)
  find_package(sumac QUIET)
  if(sumac_FOUND OR TARGET sumac::sumac OR NOT CMAKE_CXX_EXTENSIONS)
    message(FATAL_ERROR "Without ${missing}, sumac was found or changed CMAKE_CXX_EXTENSIONS.")
  endif()
endfunction()
expect_a_quiet_failure(MPI)
expect_a_quiet_failure(fmt)
expect_a_quiet_failure(Kokkos)

set(CMAKE_CXX_EXTENSIONS ON)
find_package(sumac 0.1 REQUIRED)
if(NOT CMAKE_CXX_EXTENSIONS)
  message(FATAL_ERROR "sumac changed CMAKE_CXX_EXTENSIONS.")
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

set(own_script LINKER:--version-script=${PROJECT_SOURCE_DIR}/user.map)
add_library(views SHARED views.cc)
target_link_libraries(views PRIVATE sumac::sumac)
target_link_options(views PRIVATE ${own_script})

# Only a static Kokkos gets sumac's script, so a small imitation stands in for two versions of it.
foreach(version 3 4)
  add_library(kokkos_${version} SHARED imitated_kokkos.cc)
  target_compile_definitions(kokkos_${version} PRIVATE VERSION=${version} PROBE=probe_${version})
endforeach()
target_link_options(kokkos_4 PRIVATE LINKER:--version-script=${sumac_DIR}/private_kokkos.map
                                     ${own_script})
add_executable(two_versions two_versions.cc)
target_link_libraries(two_versions PRIVATE kokkos_4 kokkos_3)
