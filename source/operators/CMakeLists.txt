sumac_sources(sumac operators
              cartesian_neighbors.cc constant_search.cc field_parts.cc helmholtz_term.cc operator.cc
              penalty_diagonal.cc penalty_faces.cc penalty_weights.cc shape_integrals.cc
              stock_coefficient.cc)
sumac_sources(sumac operators inverse_mass.cc)
