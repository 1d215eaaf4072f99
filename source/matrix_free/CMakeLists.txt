target_sources(sumac_host PRIVATE cell_shape.cc coloring.cc)
target_sources(sumac PRIVATE device_constraints.cc diagonal.cc domain.cc point_data.cc
                             point_geometry.cc term.cc)
