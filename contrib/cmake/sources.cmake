# Most of a file's compile time goes into the headers of Kokkos or deal.II. So the files of a folder
# are compiled as one, unless CMAKE_UNITY_BUILD is turned off.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
# GCC would take the files for headers, and warn of their unnamed namespaces.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# sumac_sources(TARGET GROUP FILE...) adds files that are compiled together.
function(sumac_sources target group)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
endfunction()

# For code whose speed does not matter. The option comes after those of the build type.
function(sumac_optimize_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
    set_target_properties(${target} PROPERTIES SUMAC_LIGHTLY_OPTIMIZED ON)
  endforeach()
endfunction()
