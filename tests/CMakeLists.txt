find_package(GTest REQUIRED)
find_package(Python3 REQUIRED)

# What is optimized lightly here runs on small meshes, so compiling its kernels is the larger cost.
add_compile_definitions($<$<BOOL:$<TARGET_PROPERTY:SUMAC_LIGHTLY_OPTIMIZED>>:SUMAC_UNTUNED_KERNELS>)

# These programs need only the library, and compile fast. Their tests have the label "quick".
set(quick_programs base expression fields inp io linalg matrix_free mesh msh solvers space)
add_custom_target(quick-tests)

add_library(sumac_test_main STATIC support/main.cc)
target_link_libraries(sumac_test_main PUBLIC sumac::sumac GTest::gtest GTest::gmock)
target_include_directories(sumac_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                                  ${PROJECT_SOURCE_DIR}/source)
target_compile_definitions(sumac_test_main PRIVATE
                           SUMAC_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# Lets a test start more ranks than there are cores. Open MPI starts sooner if it looks for no
# network between nodes, and forks no daemon for a program that runs without mpiexec.
function(sumac_allow_ranks name ranks)
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
                  OMPI_MCA_hwloc_base_binding_policy=none
                  OMPI_MCA_mtl=^ofi,psm,psm2 OMPI_MCA_ess_singleton_isolated=1
                  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
                  PRTE_MCA_hwloc_default_binding_policy=none)
  # An Open MPI job that ends removes folders that all jobs share, and one that is starting fails.
  list(APPEND environment OMPI_MCA_orte_tmpdir_base=${PROJECT_BINARY_DIR}/tests/open-mpi/${name})
  # Some tests limit the size of files, and Open MPI 5 would start by making one of 16 MB.
  list(APPEND environment OMPI_MCA_btl_sm_segment_size=4194304)
  if(ranks GREATER 1)
    list(APPEND environment OMP_NUM_THREADS=1)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" PROCESSORS ${ranks}
                                          TIMEOUT 900)
endfunction()

# sumac_add_parallel_test(NAME RANKS COMMAND...) runs a command under MPI.
function(sumac_add_parallel_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  sumac_allow_ranks(${name} ${ranks})
endfunction()

# sumac_add_tests(NAME SOURCE...) builds test-NAME. CTest runs the whole program on one, two and
# three ranks, since most of its tests take less time than starting it.
function(sumac_add_tests name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE sumac_test_main)
  sumac_optimize_lightly(test-${name})
  add_test(NAME ${name}.on_1_rank COMMAND test-${name})
  sumac_allow_ranks(${name}.on_1_rank 1)
  foreach(ranks 2 3)
    sumac_add_parallel_test(${name}.on_${ranks}_ranks ${ranks} $<TARGET_FILE:test-${name}>)
  endforeach()

  foreach(test ${name}.on_1_rank ${name}.on_2_ranks ${name}.on_3_ranks)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${test})
    set_tests_properties(${test} PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${test})
    if(name IN_LIST quick_programs)
      set_tests_properties(${test} PROPERTIES LABELS quick)
      add_dependencies(quick-tests test-${name})
    endif()
  endforeach()
endfunction()

function(sumac_instrument_fuzzer target)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(${target} PRIVATE -O1 -g ${sanitizers})
  target_link_libraries(${target} PRIVATE fmt::fmt ${sanitizers})
endfunction()

add_subdirectory(support)
add_subdirectory(base)
add_subdirectory(mesh)
add_subdirectory(space)
add_subdirectory(linalg)
add_subdirectory(solvers)
add_subdirectory(matrix_free)
add_subdirectory(fields)
add_subdirectory(io)
add_subdirectory(operators)
if(SUMAC_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
add_subdirectory(physics)
add_subdirectory(multigrid)
add_subdirectory(elements)
add_subdirectory(problems)
add_subdirectory(coupled)
add_subdirectory(discontinuous)
add_subdirectory(eigen)
if(SUMAC_BUILD_PEERS)
  add_subdirectory(bench)
endif()
add_subdirectory(cli)
add_subdirectory(project)
