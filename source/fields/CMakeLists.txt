sumac_sources(sumac fields dirichlet_data.cc field.cc time_series.cc)
