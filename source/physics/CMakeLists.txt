sumac_sources(sumac operators physics.cc quantity.cc tangent.cc)
