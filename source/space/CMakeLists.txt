sumac_sources(sumac_with_dealii dealii from_dealii.cc)
sumac_sources(sumac_host spaces
              block_equations.cc boundary_dofs.cc coarsening.cc discontinuous_space.cc
              free_motion.cc function_space.cc mixed_space.cc space_builder.cc user_constraints.cc)
