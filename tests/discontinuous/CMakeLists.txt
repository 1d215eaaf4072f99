sumac_add_tests(discontinuous)
target_link_libraries(test-discontinuous PRIVATE sumac_test_reference)

sumac_sources(test-discontinuous faces assemble.cc dof_handlers.cc faces.cc ladder.cc)
sumac_sources(test-discontinuous laws
              advection.cc checkpoints.cc coupled_laws.cc data_host.cc face_coefficients.cc fields.cc
              laws.cc periodic_faces.cc problems.cc quantities.cc)
sumac_sources(test-discontinuous multigrid dof_handler_multigrid.cc multigrid.cc)
sumac_sources(test-discontinuous penalty explicit_steps.cc face_coupling.cc interior_penalty.cc)
