sumac_sources(sumac_host dealii dealii_forest.cc dealii_nodes.cc dealii_periodicity.cc)
sumac_sources(sumac_host roots
              bounds.cc cell_map.cc entity_sets.cc host_quadrature.cc joints.cc periodic_entities.cc
              periodic_sides.cc point_search.cc root_arrangement.cc root_mesh.cc root_summary.cc
              roots.cc shapes.cc simplex_entities.cc simplex_map.cc space_filling_curve.cc
              tensor_grid.cc trees.cc)
sumac_sources(sumac_host forests
              added_groups.cc cell_entities.cc cell_geometry.cc conforming_forest.cc contacts.cc
              entity_nodes.cc forest.cc group_members.cc keepers.cc mesh.cc mesh_measures.cc
              mesh_state.cc p4est_connectivity.cc p4est_forest.cc pair_faces.cc pinches.cc
              rooted_forest.cc rooted_nodes.cc sampled_cells.cc translated_sides.cc)

add_subdirectory(reader)
add_subdirectory(msh)
add_subdirectory(inp)
