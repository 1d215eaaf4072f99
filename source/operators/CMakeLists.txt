sumac_sources(sumac operators
              constant_search.cc field_parts.cc helmholtz_term.cc operator.cc shape_integrals.cc
              stock_coefficient.cc)
