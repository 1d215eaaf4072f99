sumac_sources(sumac_with_dealii dealii dealii_forest.cc dealii_nodes.cc dealii_periodicity.cc)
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

# p4est has no CMake package. It must be the one that deal.II loads.
find_path(P4EST_INCLUDE_DIR p4est.h HINTS ${DEAL_II_INCLUDE_DIRS} REQUIRED)
find_library(P4EST_LIBRARY p4est HINTS ${P4EST_INCLUDE_DIR}/../lib REQUIRED)
find_library(P4EST_SC_LIBRARY sc HINTS ${P4EST_INCLUDE_DIR}/../lib REQUIRED)
target_include_directories(sumac_host SYSTEM PRIVATE ${P4EST_INCLUDE_DIR})
target_link_libraries(sumac_host PRIVATE ${P4EST_LIBRARY} ${P4EST_SC_LIBRARY})

add_subdirectory(reader)
add_subdirectory(msh)
add_subdirectory(inp)
