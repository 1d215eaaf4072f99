sumac_sources(sumac_host fields adaptivity.cc child_projection.cc host_fields.cc kelly_indicator.cc
              point_transfer.cc)
sumac_sources(sumac_core fields
              dirichlet_data.cc face_sampler.cc field.cc field_coefficient.cc grid_sampler.cc
              interpolate.cc
              nodal_average.cc nodes.cc norms.cc point_evaluator.cc point_sites.cc reactions.cc
              sample_grid.cc tabulate.cc)
