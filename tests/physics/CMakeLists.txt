sumac_add_tests(physics dual.cc reactions.cc scalar.cc vector.cc)
target_link_libraries(test-physics PRIVATE sumac_test_reference)
