sumac_sources(sumac_host io file_claims.cc files.cc series_files.cc stale_drafts.cc)
sumac_sources(sumac_core fields time_series.cc vtk_cells.cc vtu.cc vtu_appendix.cc vtu_precision.cc)

sumac_sources(sumac_host io vtu_compression.cc)
target_include_directories(sumac_host SYSTEM PRIVATE ${LIBDEFLATE_INCLUDE_DIR})
target_link_libraries(sumac_host PRIVATE ${LIBDEFLATE_LIBRARY})

sumac_sources(sumac_host checkpoints
              hdf5_reader.cc hdf5_writer.cc saved_mesh.cc saved_nodes.cc saved_refinement.cc
              saved_roots.cc)
sumac_sources(sumac checkpoint_items checkpoint.cc saved_items.cc)
target_link_libraries(sumac_host PRIVATE hdf5::hdf5)
