sumac_add_tests(multigrid forms.cc poisson.cc transfer.cc)
target_link_libraries(test-multigrid PRIVATE sumac_test_meshes sumac_test_reference)

add_executable(test-host-program host_program.cc)
target_link_libraries(test-host-program PRIVATE sumac::sumac)
sumac_optimize_lightly(test-host-program)
sumac_add_parallel_test(HostProgram.SolvesOnASubCommunicator 3 $<TARGET_FILE:test-host-program>)
