sumac_add_tests(discretization function_space.cc)
target_link_libraries(test-discretization PRIVATE sumac_test_reference)
target_include_directories(test-discretization PRIVATE ${PROJECT_SOURCE_DIR}/source)
target_compile_options(test-discretization PRIVATE $<$<CONFIG:Release>:-O0>)
