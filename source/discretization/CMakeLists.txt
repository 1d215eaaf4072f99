set(sources
    adaptivity.cc boundary_dofs.cc coarsening.cc dealii_forest.cc dealii_nodes.cc from_dealii.cc
    function_space.cc host_fields.cc kelly_indicator.cc mesh.cc mesh_state.cc root_mesh.cc roots.cc
    seam.cc shapes.cc shared_file.cc space_builder.cc tensor_grid.cc user_constraints.cc vtu.cc)
target_sources(sumac_host PRIVATE ${sources})

# None of this runs per iteration, and -O3 would only make it slower to compile.
set_source_files_properties(${sources} TARGET_DIRECTORY sumac_host
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

add_subdirectory(msh)
