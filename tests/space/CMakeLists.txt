sumac_add_tests(space block_equations.cc coarsening.cc free_motion.cc function_space.cc groups.cc
                node_groups.cc reference.cc)
target_link_libraries(test-space PRIVATE sumac_test_reference)

# This one includes deal.II, so it must not see the Kokkos that sumac_add_tests would bring.
add_executable(test-from-dealii from_dealii.cc)
target_link_libraries(test-from-dealii PRIVATE sumac::dealii ${DEAL_II_LIBRARIES_RELEASE}
                                               GTest::gtest GTest::gmock)
foreach(ranks 1 2 3)
  sumac_add_parallel_test(FromDealii.on_${ranks}_ranks ${ranks} $<TARGET_FILE:test-from-dealii>)
endforeach()
target_include_directories(test-from-dealii PRIVATE .. ${PROJECT_SOURCE_DIR}/source)
sumac_optimize_lightly(test-from-dealii)
