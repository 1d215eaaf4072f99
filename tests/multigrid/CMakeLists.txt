sumac_add_tests(multigrid direct_solver.cc forms.cc groups.cc last_level.cc poisson.cc
                simplices.cc stretched_cells.cc transfer.cc)
target_link_libraries(test-multigrid PRIVATE sumac_test_meshes sumac_test_reference)

sumac_add_tests(assemble assemble.cc)
target_link_libraries(test-assemble PRIVATE sumac_test_meshes)

# A program of its own, since its laws take long to compile.
sumac_add_tests(units units.cc)
target_link_libraries(test-units PRIVATE sumac_test_meshes)

add_executable(test-host-program host_program.cc)
target_link_libraries(test-host-program PRIVATE sumac::sumac ${PETSC_LIBRARY})
target_include_directories(test-host-program PRIVATE .. ${PROJECT_SOURCE_DIR}/source)
target_include_directories(test-host-program SYSTEM PRIVATE ${PETSC_INCLUDE_DIR}
                                                            ${PETSC_CONFIG_INCLUDE_DIR})
sumac_optimize_lightly(test-host-program)
sumac_add_parallel_test(HostProgram.SolvesOnASubCommunicator 3 $<TARGET_FILE:test-host-program>
                        ${PROJECT_SOURCE_DIR}/tests/data/gmsh/2d_v41.msh)
