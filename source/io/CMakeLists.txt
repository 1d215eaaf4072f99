sumac_sources(sumac_host fields vtu.cc)
sumac_sources(sumac fields time_series.cc)
