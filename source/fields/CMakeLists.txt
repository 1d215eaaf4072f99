target_sources(sumac PRIVATE dirichlet_data.cc field.cc time_series.cc)
