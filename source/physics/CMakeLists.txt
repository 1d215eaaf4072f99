sumac_sources(sumac_core operators locking.cc physics.cc quantity.cc sparse_tangent.cc tangent.cc)
sumac_sources(sumac_core operators advection.cc oseen_term.cc outflow.cc)
sumac_sources(sumac tangent_kernels_2d tangent_kernels_2d.cc)
sumac_sources(sumac tangent_kernels_3d tangent_kernels_3d.cc)
