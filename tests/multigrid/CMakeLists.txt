sumac_add_tests(multigrid forms.cc poisson.cc transfer.cc)
target_include_directories(test-multigrid PRIVATE ${PROJECT_SOURCE_DIR}/source)
target_link_libraries(test-multigrid PRIVATE sumac_test_meshes)
