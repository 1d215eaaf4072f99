sumac_sources(sumac operators physics.cc tangent.cc)
