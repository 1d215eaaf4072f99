sumac_sources(sumac problems
              known_solutions.cc nonlinear_problem.cc projection.cc target_basis.cc transient_mass.cc)
