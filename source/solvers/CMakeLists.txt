sumac_sources(sumac solvers
              continuation.cc correction_gauge.cc newton_iterate.cc row_sizes.cc stability.cc
              block_operators.cc cg.cc chebyshev.cc gmres.cc jacobi.cc lanczos.cc linear_solver.cc
              lobpcg.cc newton.cc null_space.cc progress.cc richardson.cc search_space.cc
              stage_solver.cc step.cc tableau.cc time_stepper.cc watchdog.cc)
