target_sources(sumac_host PRIVATE index_map.cc mpi.cc polynomials.cc)
target_sources(sumac PRIVATE runtime.cc)
