sumac_sources(sumac_core linalg
              free_constants.cc ghost_exchange.cc multi_vector.cc transposer.cc vector.cc)
sumac_sources(sumac_host linalg dense_algebra.cc process_grid.cc)
target_link_libraries(sumac_host PRIVATE LAPACK::LAPACK)
