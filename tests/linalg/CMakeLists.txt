sumac_add_tests(linalg vector.cc)
target_include_directories(test-linalg PRIVATE ${PROJECT_SOURCE_DIR}/source)
