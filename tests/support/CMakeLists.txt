add_library(sumac_test_meshes STATIC meshes.cc simplex_meshes.cc)
target_link_libraries(sumac_test_meshes PUBLIC sumac_test_main)

# Shared, like sumac::dealii, to keep deal.II away from the tests' Kokkos. It brings the meshes along.
add_library(sumac_test_reference SHARED
            coupled_reference.cc face_reference.cc reference.cc simplex_reference.cc
            user_discontinuous.cc user_fields.cc user_space.cc)
target_include_directories(sumac_test_reference PRIVATE .. ${PROJECT_SOURCE_DIR}/source)
target_link_libraries(sumac_test_reference PUBLIC sumac_host PRIVATE sumac::dealii
                                           INTERFACE sumac_test_meshes)

sumac_optimize_lightly(sumac_test_main sumac_test_meshes sumac_test_reference)
