sumac_add_tests(discontinuous faces.cc)
target_link_libraries(test-discontinuous PRIVATE sumac_test_reference)
sumac_sources(test-discontinuous multigrid multigrid.cc)
sumac_sources(test-discontinuous matrices assemble.cc)
