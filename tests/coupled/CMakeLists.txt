sumac_add_tests(coupled)
target_link_libraries(test-coupled PRIVATE sumac_test_reference)

# The files of a group need many of the same kernels.
sumac_sources(test-coupled laws
              adaptivity.cc block_vectors.cc checkpoints.cc field_coefficients.cc fields.cc laws.cc
              problems.cc separable_stokes.cc)
sumac_sources(test-coupled law_preconditioner law_preconditioner.cc)
sumac_sources(test-coupled solvers
              block_preconditioners.cc direct_solver.cc dof_handlers.cc flow_in_time.cc
              flow_preconditioner.cc free_pressure.cc matrices.cc outflow.cc)
