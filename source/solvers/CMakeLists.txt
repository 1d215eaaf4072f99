target_sources(sumac PRIVATE cg.cc chebyshev.cc gmres.cc jacobi.cc lanczos.cc linear_solver.cc
                             newton.cc null_space.cc progress.cc richardson.cc
                             stage_solver.cc step.cc tableau.cc time_stepper.cc)
target_sources(sumac PRIVATE block_operators.cc lobpcg.cc search_space.cc)
