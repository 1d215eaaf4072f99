add_library(sumac_test_meshes STATIC meshes.cc simplex_meshes.cc)
target_link_libraries(sumac_test_meshes PUBLIC sumac_test_main)

# Shared, like sumac_host, to keep deal.II away from the tests' Kokkos. It brings the meshes along.
add_library(sumac_test_reference SHARED reference.cc simplex_reference.cc user_space.cc
                                        coupled_reference.cc user_fields.cc)
sumac_sources(sumac_test_reference faces face_reference.cc user_discontinuous.cc)
target_include_directories(sumac_test_reference PRIVATE .. ${PROJECT_SOURCE_DIR}/source)
target_link_libraries(sumac_test_reference PUBLIC sumac_host PRIVATE sumac_dealii
                                           INTERFACE sumac_test_meshes)

sumac_optimize_lightly(sumac_test_main sumac_test_meshes sumac_test_reference)
