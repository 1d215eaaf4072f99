sumac_sources(sumac problems
              known_solutions.cc nonlinear_problem.cc projection.cc target_basis.cc transient_mass.cc)
sumac_sources(sumac problems low_storage_runge_kutta.cc)
