sumac_sources(sumac problems known_solutions.cc projection.cc target_basis.cc transient_mass.cc)
