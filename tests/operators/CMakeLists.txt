sumac_add_tests(operators ladder.cc simplices.cc)
target_link_libraries(test-operators PRIVATE sumac_test_reference)

# Each operator meets its assembled matrix here, so this program is compiled like a user's.
set_target_properties(test-operators PROPERTIES SUMAC_LIGHTLY_OPTIMIZED OFF)
