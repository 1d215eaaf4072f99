sumac_add_tests(fields adaptivity.cc fields.cc time_series.cc)
target_link_libraries(test-fields PRIVATE sumac_test_meshes)
