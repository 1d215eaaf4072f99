target_sources(sumac PRIVATE ghost_exchange.cc vector.cc)
