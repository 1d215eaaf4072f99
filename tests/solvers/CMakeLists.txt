sumac_add_tests(solvers linear_solvers.cc newton.cc)
