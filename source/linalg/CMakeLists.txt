target_sources(sumac PRIVATE ghost_exchange.cc multi_vector.cc transposer.cc vector.cc)
target_sources(sumac_host PRIVATE dense_algebra.cc process_grid.cc)
target_link_libraries(sumac_host PRIVATE LAPACK::LAPACK)
