sumac_sources(sumac fields time_series.cc vtu.cc vtu_appendix.cc)
