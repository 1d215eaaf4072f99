sumac_add_tests(coupled block_vectors.cc laws.cc)
sumac_sources(test-coupled problems problems.cc)
target_link_libraries(test-coupled PRIVATE sumac_test_reference)
