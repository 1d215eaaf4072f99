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

# For code whose speed does not matter.
function(sumac_optimize_lightly)
  set_target_properties(${ARGN} PROPERTIES SUMAC_LIGHTLY_OPTIMIZED ON)
endfunction()

# nvcc takes only one level, so a release build's -O3 moves to where a target can replace it.
if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_FLAGS_RELEASE MATCHES -O3)
  string(REPLACE -O3 "" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  add_compile_options($<IF:$<BOOL:$<TARGET_PROPERTY:SUMAC_LIGHTLY_OPTIMIZED>>,-O1,-O3>)
endif()
