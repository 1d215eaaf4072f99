sumac_sources(sumac solvers
              block_operators.cc cg.cc chebyshev.cc eigen_verdict.cc gmres.cc jacobi.cc lanczos.cc
              linear_solver.cc lobpcg.cc newton.cc null_space.cc progress.cc richardson.cc
              search_space.cc stage_solver.cc step.cc tableau.cc time_stepper.cc)
