sumac_add_tests(fields fields.cc)
target_link_libraries(test-fields PRIVATE sumac_test_meshes)
