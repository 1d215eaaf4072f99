sumac_add_tests(base polynomials.cc)
