sumac_add_tests(io files.cc time_series.cc vtu.cc)
target_link_libraries(test-io PRIVATE sumac_test_reference)

target_sources(test-io PRIVATE parallel_vtu.cc)
target_include_directories(test-io SYSTEM PRIVATE ${LIBDEFLATE_INCLUDE_DIR})
target_link_libraries(test-io PRIVATE ${LIBDEFLATE_LIBRARY})

add_executable(write-vtu-samples write_vtu_samples.cc ../support/simplex_meshes.cc)
target_link_libraries(write-vtu-samples PRIVATE sumac::sumac GTest::gmock)
target_include_directories(write-vtu-samples PRIVATE .. ${PROJECT_SOURCE_DIR}/source)
sumac_optimize_lightly(write-vtu-samples)

# The system's Python comes first, because that is the one for which VTK is packaged.
find_program(SUMAC_VTK_PYTHON python3 HINTS /usr/bin DOC "A Python that can import VTK" REQUIRED)
sumac_add_parallel_test(Vtu.WriteSamples 3 $<TARGET_FILE:write-vtu-samples>
                        ${PROJECT_SOURCE_DIR}/tests/data/gmsh/2d_v41.msh)
add_test(NAME Vtu.VtkReadsSamples COMMAND ${SUMAC_VTK_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_vtu.py)
set_tests_properties(Vtu.WriteSamples PROPERTIES FIXTURES_SETUP vtu_samples)
set_tests_properties(Vtu.VtkReadsSamples PROPERTIES FIXTURES_REQUIRED vtu_samples)

sumac_add_tests(checkpoints checkpoint_items.cc checkpoint_meshes.cc checkpoint_refusals.cc
                checkpoint_versions.cc)
target_link_libraries(test-checkpoints PRIVATE sumac_test_reference hdf5::hdf5)
