sumac_sources(sumac_host dealii dealii_forest.cc dealii_nodes.cc)
sumac_sources(sumac_host meshes
              mesh.cc mesh_state.cc periodic_sides.cc root_mesh.cc roots.cc seam.cc shapes.cc
              tensor_grid.cc)

add_subdirectory(msh)
