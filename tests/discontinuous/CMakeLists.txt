sumac_add_tests(discontinuous faces.cc)
target_link_libraries(test-discontinuous PRIVATE sumac_test_reference)
sumac_sources(test-discontinuous multigrid multigrid.cc)
sumac_sources(test-discontinuous matrices assemble.cc)
sumac_sources(test-discontinuous fields checkpoints.cc data_host.cc fields.cc
              periodic_faces.cc)
sumac_sources(test-discontinuous laws
              advection.cc coupled_laws.cc face_coefficients.cc laws.cc problems.cc quantities.cc)
sumac_sources(test-discontinuous penalty face_coupling.cc interior_penalty.cc)
sumac_sources(test-discontinuous ladder dof_handlers.cc ladder.cc)
sumac_sources(test-discontinuous multigrid dof_handler_multigrid.cc)
sumac_sources(test-discontinuous explicit_steps explicit_steps.cc)
