sumac_add_tests(coupled block_vectors.cc laws.cc)
target_link_libraries(test-coupled PRIVATE sumac_test_reference)
