sumac_add_tests(physics cell_metric.cc dual.cc history.cc nodal_average.cc projection.cc
                quantities.cc reactions.cc scalar.cc vector.cc)
target_link_libraries(test-physics PRIVATE sumac_test_reference)

function(expect_one_compile_error mistake message)
  add_library(compile_fail_${mistake} OBJECT EXCLUDE_FROM_ALL compile_fail/laws.cc)
  target_link_libraries(compile_fail_${mistake} PRIVATE sumac::sumac)
  target_compile_definitions(compile_fail_${mistake} PRIVATE ${mistake})
  add_test(NAME CompileError.${mistake}
           COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target compile_fail_${mistake})
  set_tests_properties(CompileError.${mistake} PROPERTIES RESOURCE_LOCK build
                       PASS_REGULAR_EXPRESSION "error: [^\n]*${message}"
                       FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()

if(NOT "CUDA" IN_LIST Kokkos_DEVICES)
  foreach(mistake CALLS_STD_EXP CALLS_STD_POW)
    expect_one_compile_error(${mistake} "Write exp.u., not std::exp.u.")
  endforeach()
  foreach(mistake BRANCHES_WITH_IF BRANCHES_WITH_CONDITIONAL CALLS_STD_MAX)
    expect_one_compile_error(${mistake} "Write select.condition, a, b.")
  endforeach()
  expect_one_compile_error(ASKS_FOR_NORMAL_IN_CELL "only boundary physics has a normal")
  expect_one_compile_error(ASKS_FOR_SIZE_ON_FACE "give a length as a coefficient")
  expect_one_compile_error(LACKS_NUMERICAL_FLUX "leaves the cells uncoupled")
  expect_one_compile_error(LOSES_HISTORY "does not advance a law's history")
endif()
