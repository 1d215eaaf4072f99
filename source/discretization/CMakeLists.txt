sumac_sources(sumac_host dealii dealii_forest.cc dealii_nodes.cc from_dealii.cc)
sumac_sources(sumac_host meshes
              mesh.cc mesh_state.cc periodic_sides.cc root_mesh.cc roots.cc seam.cc shapes.cc
              tensor_grid.cc)
sumac_sources(sumac_host spaces
              adaptivity.cc boundary_dofs.cc coarsening.cc function_space.cc host_fields.cc
              kelly_indicator.cc space_builder.cc user_constraints.cc vtu.cc)

add_subdirectory(msh)
