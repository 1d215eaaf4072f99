sumac_sources(sumac_core solvers
              block_preconditioner.cc cg.cc chebyshev.cc gmres.cc jacobi.cc lanczos.cc
              linear_solver.cc minres.cc null_modes.cc null_space.cc progress.cc
              richardson.cc row_sizes.cc watchdog.cc)
sumac_sources(sumac eigen block_operators.cc eigen_verdict.cc lobpcg.cc search_space.cc)
sumac_sources(sumac newton_and_time
              continuation.cc correction_gauge.cc newton.cc newton_iterate.cc newton_predictor.cc
              stability.cc stage_solver.cc step.cc tableau.cc time_stepper.cc
              dirichlet_motion.cc first_order_step.cc mass_check.cc second_order_step.cc
              ramping.cc saved_state.cc step_controller.cc time_options.cc)
