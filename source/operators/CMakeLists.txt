sumac_sources(sumac_core operators
              constant_search.cc face_coupling.cc field_parts.cc helmholtz_term.cc operator.cc
              shape_integrals.cc stock_coefficient.cc)
sumac_sources(sumac_core operators inverse_mass.cc)
sumac_sources(sumac penalty
              penalty_diagonal.cc penalty_faces.cc penalty_lines.cc penalty_weights.cc
              regular_face_diagonal.cc regular_faces.cc)
