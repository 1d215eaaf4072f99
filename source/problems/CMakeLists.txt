sumac_sources(sumac problems transient_mass.cc)
