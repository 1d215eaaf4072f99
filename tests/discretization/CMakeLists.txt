sumac_add_tests(discretization adaptivity.cc coarsening.cc function_space.cc host_fields.cc mesh.cc
                periodic_sides.cc reference.cc)
target_link_libraries(test-discretization PRIVATE sumac_test_reference)

# This one includes deal.II, so it must not see the Kokkos that sumac_add_tests would bring.
add_executable(test-from-dealii from_dealii.cc)
target_link_libraries(test-from-dealii PRIVATE sumac::dealii ${DEAL_II_LIBRARIES_RELEASE}
                                               GTest::gtest GTest::gmock)
foreach(ranks 1 2 3)
  sumac_add_parallel_test(FromDealii.on_${ranks}_ranks ${ranks} $<TARGET_FILE:test-from-dealii>)
endforeach()

add_executable(write-vtu-samples write_vtu_samples.cc)
target_link_libraries(write-vtu-samples PRIVATE sumac_host GTest::gmock)

foreach(target test-discretization test-from-dealii write-vtu-samples)
  target_include_directories(${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/source)
  sumac_optimize_lightly(${target})
endforeach()

# The system's Python comes first, because that is the one for which VTK is packaged.
find_program(SUMAC_VTK_PYTHON python3 HINTS /usr/bin DOC "A Python that can import VTK" REQUIRED)
sumac_add_parallel_test(Vtu.WriteSamples 3 $<TARGET_FILE:write-vtu-samples>
                        ${PROJECT_SOURCE_DIR}/tests/data/gmsh/2d_v41.msh)
add_test(NAME Vtu.VtkReadsSamples COMMAND ${SUMAC_VTK_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_vtu.py)
set_tests_properties(Vtu.WriteSamples PROPERTIES FIXTURES_SETUP vtu_samples)
set_tests_properties(Vtu.VtkReadsSamples PROPERTIES FIXTURES_REQUIRED vtu_samples)
