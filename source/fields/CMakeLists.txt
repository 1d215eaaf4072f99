sumac_sources(sumac_host fields adaptivity.cc host_fields.cc kelly_indicator.cc)
sumac_sources(sumac fields dirichlet_data.cc field.cc)
