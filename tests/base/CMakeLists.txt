sumac_add_tests(base exchange.cc index_map.cc log.cc polynomials.cc simplex.cc tensor.cc)
find_package(nlohmann_json REQUIRED)
target_link_libraries(test-base PRIVATE nlohmann_json::nlohmann_json)

add_executable(test-failing-program failing_program.cc)
target_link_libraries(test-failing-program PRIVATE sumac::sumac)

function(add_failure_test name who handling status n_messages)
  set(command ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:test-failing-program>
              ${who} ${handling})
  add_test(NAME Runtime.${name}
           COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}" -DSTATUS=${status}
                   -DN_MESSAGES=${n_messages} -P ${CMAKE_CURRENT_SOURCE_DIR}/runtime_failure.cmake)
  sumac_allow_ranks(Runtime.${name} 2)
  # These mostly wait, so they need no cores of their own.
  set_tests_properties(Runtime.${name} PROPERTIES PROCESSORS 1)
endfunction()

add_failure_test(AnErrorOnAllRanksIsPrintedOnce all uncaught 1 1)
add_failure_test(AnErrorOnOneRankEndsThoseThatWait last uncaught 1 1)
add_failure_test(AnErrorOnOneRankEndsThoseThatAreDone last-at-exit uncaught 1 1)
add_failure_test(RunningOutOfMemoryEndsThoseThatWait memory uncaught 1 1)
add_failure_test(RunningOutOfMemoryEndsThemEvenIfCaught memory inside 1 1)
add_failure_test(AnErrorCaughtOutsideEndsThoseThatWait last caught 1 1)
add_failure_test(AnErrorCaughtInsideEndsThoseThatWait last inside 1 1)
# If a rank exited with a failing status, the launcher could end the other before its handler.
add_failure_test(AnErrorOnAllRanksReachesTheirHandlers all forgiven 0 2)
sumac_add_parallel_test(Runtime.WaitsForASlowRank 2 $<TARGET_FILE:test-failing-program> nobody inside
                        -log_view)

add_executable(test-logged-program logged_program.cc)
target_link_libraries(test-logged-program PRIVATE sumac::sumac)
set(command ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:test-logged-program>)
add_test(NAME Runtime.TakesTheOptionsOfTheLog
         COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/log_options.cmake)
sumac_allow_ranks(Runtime.TakesTheOptionsOfTheLog 2)

set(p4est_libraries ${DEAL_II_LIBRARIES_RELEASE})
list(FILTER p4est_libraries INCLUDE REGEX "/lib(p4est|sc)[-.]")
add_executable(test-p4est-program p4est_program.cc)
target_include_directories(test-p4est-program SYSTEM PRIVATE ${DEAL_II_INCLUDE_DIRS})
target_link_libraries(test-p4est-program PRIVATE sumac::sumac ${p4est_libraries})
foreach(order Before After)
  set(name Runtime.LetsTheProgramStartP4est${order}It)
  sumac_add_parallel_test(${name} 2 $<TARGET_FILE:test-p4est-program> ${order})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Into p4est")
endforeach()
