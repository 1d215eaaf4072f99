sumac_sources(sumac_host io file_claims.cc files.cc series_files.cc)
sumac_sources(sumac fields time_series.cc vtk_cells.cc vtu.cc vtu_appendix.cc)
