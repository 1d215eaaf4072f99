sumac_add_tests(problems capacity.cc)
