sumac_sources(sumac operators helmholtz_term.cc operator.cc stock_coefficient.cc)
