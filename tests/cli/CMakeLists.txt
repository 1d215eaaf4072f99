sumac_add_tests(expression block_equations.cc expression.cc)
target_link_libraries(test-expression PRIVATE sumac_input)

# sumac_check_command(NAME RANKS SCRIPT TEST) runs a class or a method of a Python test file.
function(sumac_check_command name ranks script test)
  add_test(NAME Command.${name}_on_${ranks}
           COMMAND ${CMAKE_COMMAND} -E env SUMAC=$<TARGET_FILE:sumac_command> RANKS=${ranks}
                   "MPIEXEC=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}"
                   ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py ${test})
  sumac_allow_ranks(Command.${name}_on_${ranks} ${ranks})
endfunction()

if(2 IN_LIST SUMAC_DEGREES AND 3 IN_LIST SUMAC_DEGREES)
  file(GLOB problems ${PROJECT_SOURCE_DIR}/examples/problems/*.ini)
  foreach(ranks 1 3)
    foreach(problem IN LISTS problems)
      cmake_path(GET problem STEM name)
      sumac_check_command(${name} ${ranks} references References.test_${name})
    endforeach()
    sumac_check_command(in_parallel ${ranks} solutions InParallel)
  endforeach()
  sumac_check_command(solutions 1 solutions Solutions)
  sumac_check_command(bad_input 1 bad_input BadInput)
  sumac_check_command(typed_text 1 typed_text TypedText)
  foreach(ranks 1 3)
    sumac_check_command(mechanisms ${ranks} mechanisms Mechanisms)
  endforeach()
  if(4 IN_LIST SUMAC_DEGREES)
    sumac_check_command(probes 1 probes Probes)
    sumac_check_command(probes 3 probes Probes)
  endif()
  sumac_check_command(failures 3 bad_input Failures)
endif()

if(SUMAC_BUILD_FUZZERS)
  set(folder ${PROJECT_SOURCE_DIR}/source/cli)
  add_executable(fuzz-expression fuzz.cc ${folder}/expression/expression.cc
                                 ${folder}/expression/parser.cc ${folder}/text.cc)
  target_include_directories(fuzz-expression PRIVATE ${folder} ${PROJECT_SOURCE_DIR}/include)
  sumac_instrument_fuzzer(fuzz-expression)
endif()
