sumac_add_tests(matrix_free cell_loop.cc cell_team.cc data_host.cc diagonal.cc fe_evaluation.cc
                storage.cc)
target_link_libraries(test-matrix_free PRIVATE sumac_test_reference)
target_include_directories(test-matrix_free PRIVATE ${PROJECT_SOURCE_DIR}/source)

function(expect_compile_error mistake message)
  add_library(compile_fail_${mistake} OBJECT EXCLUDE_FROM_ALL compile_fail/kernels.cc)
  target_link_libraries(compile_fail_${mistake} PRIVATE sumac::sumac)
  target_compile_definitions(compile_fail_${mistake} PRIVATE ${mistake})
  add_test(NAME CompileError.${mistake}
           COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target compile_fail_${mistake})
  set_tests_properties(CompileError.${mistake} PROPERTIES RESOURCE_LOCK build
                       PASS_REGULAR_EXPRESSION "(failed|static_assert)[^\n]*${message}")
endfunction()

foreach(container STD_VECTOR STD_FUNCTION SUMAC_VECTOR)
  expect_compile_error(HOLDS_${container} "cannot hold a host container.*Hold numbers")
endforeach()
expect_compile_error(WRITES_MEMBER "must be const and cannot write to members")
expect_compile_error(TOO_FEW_POINTS "use from degree . 1")
expect_compile_error(TABULATES_IN_TIME "second parameter is the material tag")
expect_compile_error(KERNEL_ON_ANY_ELEMENT "cannot run on an AnyElement")
