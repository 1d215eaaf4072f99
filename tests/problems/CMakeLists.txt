sumac_add_tests(problems capacity.cc checkpoints.cc elements_in_time.cc history_in_time.cc)
target_link_libraries(test-problems PRIVATE sumac::elements sumac_test_meshes)

if(NOT "CUDA" IN_LIST Kokkos_DEVICES)
  add_library(compile_fail_capacity OBJECT EXCLUDE_FROM_ALL compile_fail/capacity.cc)
  target_link_libraries(compile_fail_capacity PRIVATE sumac::sumac)
  add_test(NAME CompileError.CapacityInASteadyProblem
           COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target compile_fail_capacity)
  set_tests_properties(CompileError.CapacityInASteadyProblem PROPERTIES RESOURCE_LOCK build
                       PASS_REGULAR_EXPRESSION "error: [^\n]*only a TransientProblem"
                       FAIL_REGULAR_EXPRESSION "error: .*error: ")
endif()
