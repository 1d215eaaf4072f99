sumac_sources(sumac operators locking.cc physics.cc quantity.cc tangent.cc)
