sumac_sources(sumac_host dealii from_dealii.cc)
sumac_sources(sumac_host spaces
              boundary_dofs.cc coarsening.cc function_space.cc space_builder.cc user_constraints.cc)
