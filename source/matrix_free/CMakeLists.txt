sumac_sources(sumac_host matrix_free cell_shape.cc coloring.cc)
sumac_sources(sumac matrix_free
              device_constraints.cc diagonal.cc domain.cc lazy_zeroing.cc point_data.cc
              point_geometry.cc term.cc)
