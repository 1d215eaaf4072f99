sumac_add_tests(linalg vector.cc)
