target_sources(sumac PRIVATE helmholtz_term.cc operator.cc physics.cc tangent.cc)
