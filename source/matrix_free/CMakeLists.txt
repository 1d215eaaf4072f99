sumac_sources(sumac_host matrix_free cell_order.cc coloring.cc face_geometry.cc face_nodes.cc)
sumac_sources(sumac_core matrix_free
              cell_batches.cc cell_domain.cc cold_lines.cc device_constraints.cc diagonal.cc
              dof_map.cc domain.cc face_domain.cc face_halo.cc factorized_diagonal.cc
              interior_domain.cc interior_geometry.cc lazy_zeroing.cc point_data.cc
              point_geometry.cc simplex_diagonal.cc term.cc)
